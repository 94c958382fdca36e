#include "render/node_columns.h"

#include <fmt/core.h>

#include "render/cells.h"
#include "render/machine_columns.h"
#include "render/node_fact_columns.h"
#include "view/holds.h"
#include "view/node_facts.h"

namespace xpuview::render {
namespace {

using view::NodeRow;

std::optional<Time> Created(const NodeRow& row) {
  return row.node != nullptr ? row.node->meta.created : std::nullopt;
}

Datum TextOf(const NodeRow& row, std::string Node::*field) {
  return row.node != nullptr ? NullIfEmpty(row.node->*field) : Datum();
}

Datum Allocatable(const NodeRow& row, std::string_view resource) {
  return view::AllocatableOf(row, resource);
}

Datum Labels(const NodeRow& row) {
  return row.node != nullptr ? LabelsDatum(row.node->meta.labels) : Datum();
}

bool MayHaveCards(const NodeRow& row) { return row.cards.total != 0; }

}  // namespace

const std::vector<Column<NodeRow>>& NodeColumns() {
  static const std::vector<Column<NodeRow>> kColumns = WithFactColumns(WithMachineColumns({
      {{"NAME", "name", Shown::kAlways, "metadata.name"},
       [](const NodeRow& row) { return Datum(row.name); }},
      {{"STATUS", "status"},
       [](const NodeRow& row) { return Datum(row.status); },
       [](const NodeRow& row, Time) { return NodeStatusCell(row); }},
      {{"MODEL", "models"},
       [](const NodeRow& row) { return NamesDatum(row.models, MayHaveCards(row)); }},
      {{"SCHEME", "schemes"},
       [](const NodeRow& row) { return NamesDatum(row.schemes, MayHaveCards(row)); }},
      {{"TOTAL", "cards.total", Shown::kAlways, "cards"},
       [](const NodeRow& row) { return Datum(row.cards.total); },
       [](const NodeRow& row, Time) {
         const Cell total = TotalCell(row.cards);
         if (row.missing.empty()) return total;
         return Cell(fmt::format("{} ({} missing)", total.text, row.cards.missing), Tone::kBad);
       }},
      {{"HELD", "cards.held"},
       [](const NodeRow& row) { return Datum(row.cards.held); },
       [](const NodeRow& row, Time) { return HeldCell(row.cards); }},
      {{"FREE", "cards.free"},
       [](const NodeRow& row) { return Datum(row.cards.free); },
       [](const NodeRow& row, Time) { return FreeCell(row.cards); }},
      {{"UNHEALTHY", "cards.unhealthy"},
       [](const NodeRow& row) { return Datum(row.cards.unhealthy); },
       [](const NodeRow& row, Time) { return UnhealthyCell(row.cards); }},
      {{"EXACT", "cards.exact", Shown::kNever},
       [](const NodeRow& row) { return Datum(row.cards.Exact()); }},
      {{.path = "cards.missing", .shown = Shown::kNever, .if_set = true},
       [](const NodeRow& row) { return row.missing.empty() ? Datum() : Datum(row.cards.missing); }},
      {{.path = "cards.withheld", .shown = Shown::kNever, .if_set = true},
       [](const NodeRow& row) {
         const std::int64_t count = view::WithheldOn(row);
         return count > 0 ? Datum(count) : Datum();
       }},
      {{"PARTIAL", "partial", Shown::kNever},
       [](const NodeRow& row) { return Datum(row.cards.partial); }},
      {{"AGE"},
       [](const NodeRow& row) { return AgeDatum(Created(row)); },
       [](const NodeRow& row, Time now) { return Cell(FormatAge(Created(row), now)); }},
      {{"CREATED", "created", Shown::kNever, "metadata.creationTimestamp"},
       [](const NodeRow& row) { return TimeDatum(Created(row)); }},
      {{"ROLES", "roles", Shown::kWide}, RolesDatum},
      {{"IP", "ip", Shown::kWide},
       [](const NodeRow& row) { return TextOf(row, &Node::internal_ip); }},
      {{"CPU", "cpuCores", Shown::kWide, "status.allocatable.cpu"},
       [](const NodeRow& row) { return Allocatable(row, "cpu"); }},
      {{"MEMORY", "memoryBytes", Shown::kWide, "status.allocatable.memory"},
       [](const NodeRow& row) { return Allocatable(row, "memory"); },
       [](const NodeRow& row, Time) { return GibibytesCell(Allocatable(row, "memory")); }},
      {{"VERSION", "kubeletVersion", Shown::kWide, "status.nodeInfo.kubeletVersion"},
       [](const NodeRow& row) { return TextOf(row, &Node::kubelet_version); }},
      {{"", "labels", Shown::kNever}, Labels},
  }));
  return kColumns;
}

}  // namespace xpuview::render
