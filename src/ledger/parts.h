// What an open ledger is made of.
#pragma once

#include "ledger/long_keys.h"
#include "ledger/migrate.h"
#include "ledger/scope.h"

namespace xpuview::ledger {

struct Ledger::Parts {
  LedgerOptions options;
  std::unique_ptr<Store> store;
  Id cluster = 0;

  template <typename Work>
  auto Read(const Work& work, Omissions omissions = {})
      -> Result<decltype(work(std::declval<const Scope&>()))> {
    decltype(work(std::declval<const Scope&>())) answer;
    RETURN_IF_ERROR(store->Read([&](sql::Connection& db) {
      const auto version = options.read_only ? std::optional(VersionOf(db)) : std::nullopt;
      answer = work(Scope{db, cluster, options.clock(), version, omissions});
    }));
    return answer;
  }

  // Hands the work those facts as the database can take them.
  template <typename Facts, typename Work>
  Status Write(const Facts& facts, const Work& work) {
    std::optional<Facts> fitted;
    if (store->url()) ShortenKeys(fitted.emplace(facts));
    return Write([&](Writing& writing) { work(writing, fitted ? *fitted : facts); });
  }

  Status Write(FunctionRef<void(Writing&)> work) {
    return store->Write([&](sql::Connection& db) {
      Progress before;
      db.Query("SELECT last_id, first_observed, dropped_until FROM clusters WHERE id = $1", cluster)
          .Next(before.last_id, before.first_observed, before.dropped_until);
      Writing writing{{db, cluster, options.clock()}, options, before};
      work(writing);
      if (const Progress& after = writing.progress; after != before) {
        db.Run(
            "UPDATE clusters SET last_id = $2, first_observed = $3, dropped_until = $4 "
            "WHERE id = $1",
            cluster, after.last_id, after.first_observed, after.dropped_until);
      }
    });
  }
};

}  // namespace xpuview::ledger
