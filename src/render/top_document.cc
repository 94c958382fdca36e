#include "base/text.h"
#include "render/cells.h"
#include "render/document.h"
#include "render/top.h"
#include "render/top_words.h"
#include "render/usage_cells.h"
#include "view/top_metrics.h"

namespace xpuview::render {
namespace {

using view::Mode;
using view::TopNode;

Datum ByCard(const view::Holder& holder, double Holding::*amount) {
  Datum::Object amounts;
  for (const Holding& holding : holder.holdings) {
    if (!holding.card.empty() && holding.*amount > 0) {
      amounts.push_back({holding.card, holding.*amount});
    }
  }
  return amounts;
}

Datum InstanceDatum(const view::Holder& holder, Mode mode) {
  const view::TopInstance instance = view::InstanceOf(holder);
  Datum item = Datum::Object{{"name", HolderName(holder)},
                             {"namespace", holder.namespace_name},
                             {"status", HolderStatus(holder)}};
  if (mode == Mode::kShare) {
    item.Set("requestGPUMemory", instance.memory_units);
    item.Set("requestGPUCore", instance.cores);
    item.Set("gpuMemoryAllocation", ByCard(holder, &Holding::memory));
    item.Set("gpuCoreAllocation", ByCard(holder, &Holding::compute));
    return item;
  }
  item.Set("requestGPUs", holder.share);
  if (mode == Mode::kTopology) {
    item.Set("allocation", holder.Cards());
    item.Set("visibleGPUs", instance.visible_cards);
  }
  if (mode == Mode::kOwn) item.Set("requests", ResourcesDatum(holder.requests));
  return item;
}

void SetAmounts(Datum& item, const view::Fill& memory_bytes, const view::Fill& cores) {
  item.Set("totalGPUMemory", memory_bytes.total);
  item.Set("allocatedGPUMemory", memory_bytes.allocated);
  item.Set("totalGPUCore", cores.total);
  item.Set("allocatedGPUCore", cores.allocated);
}

Datum ShareDevice(const view::TopCard& card) {
  Datum item = Datum::Object{{"id", card.id}};
  SetAmounts(item, card.memory_bytes, card.cores);
  return item;
}

Datum TopologyDevice(const view::TopCard& card) {
  return Datum::Object{{"id", card.id}, {"healthy", card.healthy}, {"status", UseOf(card)}};
}

Datum MetricsDatum(const view::NodeRow& row) {
  std::vector<Datum> cards;
  for (const view::TopMetric& card : view::MetricsOf(row).cards) {
    if (!card.is_measured) continue;
    cards.emplace_back(
        Datum::Object{{"id", card.index ? std::to_string(*card.index) : card.uuid},
                      {"uuid", NullIfEmpty(card.uuid)},
                      {"gpuDutyCycle", card.busy ? Datum(*card.busy * 100) : Datum()},
                      {"usedGPUMemory", BytesDatum(card.memory.used)},
                      {"totalGPUMemory", BytesDatum(card.memory.total)},
                      {"podNames", card.pods}});
  }
  return cards;
}

Datum NodeDatum(const TopNode& top) {
  const view::NodeRow& row = top.row;
  Datum item = Datum::Object{{"name", row.name},
                             {"description", '\n' + DescriptionOf(top)},
                             {"ip", AddressOf(top).Text()},
                             {"status", row.status},
                             {"role", row.node != nullptr ? Datum(Join(row.roles, ",")) : Datum()},
                             {"type", TypeOf(top)}};
  if (top.mode == Mode::kNone) return item;
  item.Set("totalGPUs", row.cards.total);
  item.Set("allocatedGPUs", AllocatedOf(top));
  item.Set("unhealthyGPUs", row.cards.unhealthy);
  item.Set("gpuMetrics", MetricsDatum(row));
  const auto instance = [&top](const view::Holder& holder) {
    return InstanceDatum(holder, top.mode);
  };
  item.Set("instances", row.holders_known || !row.holders.empty()
                            ? Datum::Each(row.holders, instance)
                            : Datum());
  if (top.mode == Mode::kShare) {
    SetAmounts(item, top.memory_bytes, top.cores);
    item.Set("devices", Datum::Each(top.cards, ShareDevice));
  } else if (top.mode == Mode::kTopology) {
    item.Set("gpuTopology.linkMatrix", row.pools.front().links.types);
    item.Set("gpuTopology.bandwidthMatrix", row.pools.front().links.bandwidths);
    item.Set("devices", Datum::Each(top.cards, TopologyDevice));
  }
  // Keys that arena lacks appear only where they have something to say.
  if (row.cards.total_is_estimate) item.Set("estimate", true);
  if (row.cards.partial) item.Set("partial", true);
  return item;
}

}  // namespace

std::string TopDocument(const std::vector<TopNode>& nodes, Format format) {
  Datum document;
  for (const auto& [key, mode] : {std::pair("gpuExclusiveNodes", Mode::kExclusive),
                                  {"gpuShareNodes", Mode::kShare},
                                  {"gpuTopologyNodes", Mode::kTopology},
                                  {"normalNodes", Mode::kNone},
                                  {"otherAcceleratorNodes", Mode::kOwn}}) {
    std::vector<const TopNode*> group;
    for (const TopNode& top : nodes) {
      if (top.mode == mode) group.push_back(&top);
    }
    if (mode == Mode::kOwn && group.empty()) continue;
    document.Set(
        key, Datum::List{group.size(), [group](std::size_t i) { return NodeDatum(*group[i]); }});
  }
  return format == Format::kYaml ? ToYaml(document) : ToJson(document, 4);
}

}  // namespace xpuview::render
