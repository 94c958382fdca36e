#include "render/machine_columns.h"

#include <algorithm>

#include "base/text.h"
#include "render/cells.h"
#include "view/agents.h"
#include "view/machine.h"
#include "view/node_facts.h"

namespace xpuview::render {
namespace {

using view::NodeRow;

template <std::string (*Fact)(const NodeRow&)>
Datum FactDatum(const NodeRow& node) {
  return NullIfEmpty(Fact(node));
}

Datum InterfacesDatum(const NodeRow& node) {
  const std::vector<NetworkInterface>* interfaces = view::InterfacesOf(node);
  if (interfaces == nullptr) return {};
  return Datum::Each(*interfaces, [](const NetworkInterface& interface) {
    return Datum::Object{{"name", interface.name},
                         {"type", NullIfEmpty(interface.type)},
                         {"up", interface.up},
                         {"megabitsPerSecond", interface.megabits_per_second},
                         {"switchName", NullIfEmpty(interface.switch_name)}};
  });
}

// ib0:200G,eth0:25G,eth1:down
Datum InterfaceNames(const NodeRow& node) {
  const std::vector<NetworkInterface>* interfaces = view::InterfacesOf(node);
  if (interfaces == nullptr) return {};
  std::vector<std::string> names;
  for (const NetworkInterface& interface : *interfaces) {
    const std::optional<std::int64_t> speed = interface.megabits_per_second;
    names.push_back(interface.name +
                    (interface.up == false ? ":down"
                     : speed ? ':' + FormatDecimal(static_cast<double>(*speed) / 1000, 2) + 'G'
                             : ""));
  }
  return names;
}

template <std::optional<std::int64_t> ImageList::*Amount>
std::optional<std::int64_t> StorageOf(const NodeRow& node) {
  return node.host != nullptr && node.host->images ? (*node.host->images).*Amount : std::nullopt;
}

template <std::optional<std::int64_t> ImageList::*Amount>
Column<NodeRow> StorageColumn(Heading heading) {
  return {heading, [](const NodeRow& node) { return Datum(StorageOf<Amount>(node)); },
          [](const NodeRow& node, Time) { return SizeCell(StorageOf<Amount>(node)); }};
}

Datum CacheRootsDatum(const NodeRow& node) { return view::CacheRootsOf(node); }

const std::vector<Column<NodeRow>>& MachineColumns() {
  static const std::vector<Column<NodeRow>> kColumns = {
      {{"AGENT", "agent", Shown::kWide},
       [](const NodeRow& node) {
         return node.host != nullptr ? Datum(view::StateOf(*node.host)) : Datum();
       }},
      {{"SERVER", "serverModel", Shown::kWide}, FactDatum<view::ServerModelOf>},
      {{"BMC", "bmcAddress", Shown::kWide}, FactDatum<view::BmcAddressOf>},
      {{"NETWORK", "network.type", Shown::kWide}, FactDatum<view::NetworkTypeOf>},
      {{"INTERFACES", "", Shown::kWide, "", /*in_csv=*/true}, InterfaceNames},
      {{"", "network.interfaces", Shown::kNever}, InterfacesDatum},
      {{"SWITCH", "network.switchName", Shown::kWide}, FactDatum<view::SwitchNameOf>},
      StorageColumn<&ImageList::storage_used_bytes>(
          {"STORAGE_USED", "containerStorage.usedBytes", Shown::kWide}),
      StorageColumn<&ImageList::storage_total_bytes>(
          {"STORAGE", "containerStorage.totalBytes", Shown::kWide}),
      {{"CACHE", "cacheRoots", Shown::kWide}, CacheRootsDatum},
  };
  return kColumns;
}

}  // namespace

std::vector<Column<NodeRow>> WithMachineColumns(std::vector<Column<NodeRow>> columns) {
  columns.insert(columns.end(), MachineColumns().begin(), MachineColumns().end());
  return columns;
}

void AddMachineFacts(const NodeRow& node, Table& table) {
  if (std::all_of(MachineColumns().begin(), MachineColumns().end(),
                  [&](const Column<NodeRow>& column) { return column.value(node).IsNull(); })) {
    return;
  }
  const std::optional<std::int64_t> used = StorageOf<&ImageList::storage_used_bytes>(node);
  table.AddRow({"Server:", PlainCell(FactDatum<view::ServerModelOf>(node))});
  table.AddRow({"BMC:", PlainCell(FactDatum<view::BmcAddressOf>(node))});
  table.AddRow({"Network:", PlainCell(FactDatum<view::NetworkTypeOf>(node))});
  table.AddRow({"Interfaces:", PlainCell(InterfaceNames(node))});
  table.AddRow({"Switch:", PlainCell(FactDatum<view::SwitchNameOf>(node))});
  table.AddRow(
      {"Storage:",
       !used ? PlainCell({})
             : fmt::format("{} of {} used, where containers are kept", SizeCell(used).text,
                           SizeCell(StorageOf<&ImageList::storage_total_bytes>(node)).text)});
  table.AddRow({"Cache:", PlainCell(CacheRootsDatum(node))});
  table.AddRow({"Agent:", node.host == nullptr
                              ? PlainCell({})
                              : fmt::format("{}, version {}", view::StateOf(*node.host),
                                            node.host->agent_version)});
}

}  // namespace xpuview::render
