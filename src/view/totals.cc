#include "view/totals.h"

#include "view/pods.h"
#include "view/use.h"

namespace xpuview::view {

std::map<std::pair<std::string, Model>, NamespaceTotal> NamespaceTotals(
    const std::vector<NodeRow>& nodes, const state::Cluster& cluster) {
  std::map<std::pair<std::string, Model>, NamespaceTotal> totals;
  for (const NodeRow& node : nodes) {
    for (const Holder& holder : node.holders) {
      const std::optional<double> busy =
          node.IsMeasured() ? UseOf(holder, node, cluster).busy.value : std::nullopt;
      for (const Pool& pool : node.pools) {
        for (const Holding& holding : pool.holdings) {
          if (!holder.Has(holding)) continue;
          const std::vector<std::string> models = ModelsUnder(holding, pool);
          NamespaceTotal& total =
              totals[{holder.namespace_name, {pool.vendor, models.size() == 1 ? models[0] : ""}}];
          const std::optional<double> share = holder.share ? holding.share : std::nullopt;
          Accumulate(total.held, share);
          if (!busy || !share) continue;
          total.measured += *share;
          total.busy += *share * *busy;
        }
      }
    }
  }
  return totals;
}

}  // namespace xpuview::view
