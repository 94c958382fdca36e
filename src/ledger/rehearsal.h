// Spares a walk through many nodes or jobs a round trip for each of its queries.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>

#include "ledger/sql.h"

namespace xpuview::ledger {

// Calls `act` with each item until it returns false, and returns whether it never did. `rehearse`
// makes the queries that `act` will make for an item, as Connection::Rehearse asks. The answer
// never depends on it.
template <typename Items, typename Rehearse, typename Act>
bool ForEachRehearsed(sql::Connection& db, const Items& items, const Rehearse& rehearse,
                      const Act& act) {
  constexpr std::size_t kLargestBatch = 128;
  std::size_t batch = 16;
  auto next = items.begin();
  for (std::size_t left = items.size(); left > 0;) {
    batch = std::min(batch, left);
    left -= batch;
    const auto end = std::next(next, static_cast<std::ptrdiff_t>(batch));
    const std::size_t queries = db.Rehearse([&] { std::for_each(next, end, std::ref(rehearse)); });
    for (; next != end; ++next) {
      if (!act(*next)) return false;
    }
    batch =
        queries > sql::kMostRehearsed / 2 ? (batch + 1) / 2 : std::min(batch * 2, kLargestBatch);
  }
  return true;
}

// The same, where `read` changes nothing and makes all the queries. `use` is given the item and
// what was read.
template <typename Items, typename Read, typename Use>
void ReadEach(sql::Connection& db, const Items& items, const Read& read, const Use& use) {
  ForEachRehearsed(db, items, read, [&](const auto& item) {
    use(item, read(item));
    return true;
  });
}

}  // namespace xpuview::ledger
