#include "render/node_fact_columns.h"

#include <fmt/core.h>

#include "render/cells.h"
#include "view/node_facts.h"

namespace xpuview::render {
namespace {

using view::NodeRow;

template <std::string_view (*Word)(const NodeRow&)>
Datum WordDatum(const NodeRow& node) {
  return NullIfEmpty(Word(node));
}

Datum GroupDatum(const NodeRow& node) {
  return node.group != nullptr ? Datum(node.group->name) : Datum();
}

Datum PurposeDatum(const NodeRow& node) {
  const std::optional<GroupPurpose> purpose = view::PurposeOf(node);
  return purpose ? Datum(NameOf(*purpose)) : Datum();
}

Datum DiskDatum(const NodeRow& node) { return view::AllocatableOf(node, "ephemeral-storage"); }

Datum MountSwitchDatum(const NodeRow& node) {
  const auto roots = view::CacheRootsOf(node);
  return roots ? Datum(!roots->empty()) : Datum();
}

Cell MountSwitchCell(const NodeRow& node, Time /*now*/) {
  const auto roots = view::CacheRootsOf(node);
  return roots ? Cell(roots->empty() ? "off" : "on") : PlainCell({});
}

Datum ReasonsDatum(const NodeRow& node) {
  Datum::Object reasons;
  for (const auto& [path, reason] : view::UnknownFactsOf(node)) {
    reasons.push_back({std::string(path), reason});
  }
  return reasons;
}

}  // namespace

std::vector<Column<NodeRow>> WithFactColumns(std::vector<Column<NodeRow>> columns) {
  columns.insert(
      columns.end(),
      {{{"", "mountPaths", Shown::kNever},
        [](const NodeRow& node) { return Datum(view::CacheRootsOf(node)); }},
       {{"MOUNT_SWITCH", "mountSwitch", Shown::kWide}, MountSwitchDatum, MountSwitchCell},
       {{"DISK", "diskBytes", Shown::kWide},
        DiskDatum,
        [](const NodeRow& node, Time) { return GibibytesCell(DiskDatum(node)); }},
       {{"GROUP", "group", Shown::kWide}, GroupDatum},
       {{"PURPOSE", "purpose", Shown::kWide}, PurposeDatum},
       {{"COMPUTE", "computeStatus", Shown::kWide}, WordDatum<view::ComputeStatusOf>},
       {{"PLUGIN", "configuration.devicePlugin", Shown::kWide},
        WordDatum<view::DevicePluginStateOf>},
       {{"AGENT_STATE", "configuration.agent", Shown::kNever}, WordDatum<view::AgentStateOf>},
       {{"METRICS", "configuration.metrics", Shown::kWide}, WordDatum<view::MetricsStateOf>},
       {{.path = "marks", .shown = Shown::kNever, .if_set = true},
        [](const NodeRow& node) {
          const view::CardCounts& cards = node.cards;
          return cards.Exact() ? Datum()
                               : MarksDatum(TotalCell(cards), HeldCell(cards), FreeCell(cards));
        }},
       {{"", "unknown", Shown::kNever}, ReasonsDatum}});
  return columns;
}

void AddGroupFacts(const NodeRow& node, Table& table) {
  table.AddRow({"Compute:", PlainCell(WordDatum<view::ComputeStatusOf>(node))});
  table.AddRow({"Group:", PlainCell(GroupDatum(node))});
  table.AddRow({"Purpose:", PlainCell(PurposeDatum(node))});
  table.AddRow({"Set-up:", fmt::format("device plugin {}, agent {}, metrics {}",
                                       WordDatum<view::DevicePluginStateOf>(node).Text(),
                                       WordDatum<view::AgentStateOf>(node).Text(),
                                       WordDatum<view::MetricsStateOf>(node).Text())});
}

}  // namespace xpuview::render
