#include "base/text.h"
#include "ledger/faults.h"
#include "ledger/parts.h"

namespace xpuview::ledger {
namespace {

Id Enrol(sql::Connection& db, const std::string& name) {
  db.LockSchema();
  if (const auto known = db.Number("SELECT id FROM clusters WHERE name = $1", name)) return *known;
  const Id id = db.Number("SELECT MAX(id) FROM clusters").value_or(-1) + 1;
  db.Run("INSERT INTO clusters (id, name, last_id) VALUES ($1, $2, $3)", id, name, id << kIdBits);
  return id;
}

Id ChooseCluster(sql::Connection& db, LedgerOptions& options) {
  std::vector<std::string> names;
  Id id = 0;
  sql::Rows rows = db.Query("SELECT id, name FROM clusters ORDER BY name");
  for (std::string name; rows.Next(id, name); names.push_back(name)) {
    if (name == options.cluster) return id;
  }
  if (options.is_guess) options.cluster.clear();
  if (options.cluster.empty() && names.size() == 1) return id;
  if (options.cluster.empty() && options.or_first && !names.empty()) {
    options.cluster = names[0];
    return db.Number("SELECT id FROM clusters WHERE name = $1", names[0]).value_or(0);
  }
  db.Abort(FailAs(options.cluster.empty() ? ErrorKind::kAmbiguous : ErrorKind::kNotFound,
                  "name one of the clusters in the ledger {}: {}", NameOf(options.path),
                  names.empty() ? "it has none" : Join(names, ", "))
               .value());
  return 0;
}

}  // namespace

Ledger::Ledger(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Ledger::~Ledger() = default;

Store& Ledger::store() { return *parts_->store; }

Result<std::unique_ptr<Ledger>> Ledger::Open(LedgerOptions options) {
  ASSIGN_OR_RETURN(auto store, Store::Open(options.path, options.read_only));
  Id cluster = 0;
  if (options.read_only) {
    RETURN_IF_ERROR(CheckVersion(*store, ReleasedMigrations()));
    RETURN_IF_ERROR(
        store->Read([&](sql::Connection& db) { cluster = ChooseCluster(db, options); }));
  } else {
    RETURN_IF_ERROR(Migrate(*store, ReleasedMigrations()));
    RETURN_IF_ERROR(
        store->Write([&](sql::Connection& db) { cluster = Enrol(db, options.cluster); }));
  }
  auto parts = std::make_unique<Parts>(Parts{std::move(options), std::move(store), cluster});
  if (!parts->options.read_only && !parts->options.is_replica) {
    RETURN_IF_ERROR(parts->Write(&RenewHolds));
  }
  return std::unique_ptr<Ledger>(new Ledger(std::move(parts)));
}

Result<bool> Ledger::IsEmpty() {
  return parts_->Read([](const Scope& scope) {
    return !scope.db.Number(
        "SELECT 1 FROM clusters WHERE first_observed IS NOT NULL OR last_id <> id * $1",
        Id{1} << kIdBits);
  });
}

}  // namespace xpuview::ledger
