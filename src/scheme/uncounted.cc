// Accelerator resources that no scheme could place, such as HAMi's on a node without its register.
// They give unknown figures and a warning, where the node would otherwise pass for an idle one.
#include <fmt/core.h>

#include <algorithm>

#include "scheme/schemes.h"
#include "scheme/vendors.h"

namespace xpuview::scheme {
namespace {

// The pool whose cards the family's units are parts of, or else one of unknown size.
Pool& PoolFor(Tally& tally, const Family& family, std::string_view resource) {
  for (Pool& pool : tally.pools()) {
    if (pool.vendor != family.vendor) continue;
    if (family.same_cards || (pool.scheme == family.scheme && !pool.total)) return pool;
  }
  Pool& pool = tally.AddPool(family.scheme, family.vendor);
  tally.Warn("uncounted", pool,
             fmt::format("no record says how many cards are behind {}. If they are equal parts, {}",
                         resource, kDeclareUnits));
  return pool;
}

}  // namespace

void MarkUncountedShares(Tally& tally) {
  for (const std::string& resource : tally.Unclaimed()) {
    const Family* family = FamilyOf(resource);
    // That one is a count, which pods do not request.
    if (family == nullptr || resource == kGpuShareCount) continue;
    Pool& pool = PoolFor(tally, *family, resource);
    tally.Claim(pool, resource);
    bool any = false;
    for (const Pod* pod : tally.pods()) {
      if (!pod->requests.Has(resource)) continue;
      std::erase_if(pool.holdings, [&](const Holding& holding) { return holding.pod == pod; });
      pool.holdings.push_back({.pod = pod});
      any = true;
    }
    if (any && pool.total) {
      tally.Warn("uncounted", pool,
                 fmt::format("no record says what part of a card {} stands for", resource));
    }
  }
}

}  // namespace xpuview::scheme
