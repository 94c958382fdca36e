#include <fmt/core.h>

#include "base/text.h"
#include "render/cells.h"
#include "render/top.h"
#include "render/top_words.h"
#include "render/usage_cells.h"
#include "view/top_metrics.h"

namespace xpuview::render {
namespace {

using view::Mode;
using view::TopNode;

std::string Facts(const TopNode& top, bool colour) {
  Table table(colour, 0, 1);
  table.AddRow({"Name:", top.row.name});
  table.AddRow({"Status:", NodeStatusCell(top.row)});
  table.AddRow({"Role:", PlainCell(RolesDatum(top.row))});
  table.AddRow({"Type:", TypeOf(top)});
  table.AddRow({"Address:", PlainCell(AddressOf(top))});
  return table.Take() + "Description:\n" + DescriptionOf(top);
}

std::string InGibibytes(std::optional<double> bytes) {
  return bytes ? Gibibytes(bytes) + " GiB" : std::string(kUnknown);
}

std::vector<Cell> ShareCells(const TopNode& top, const view::Holder& holder) {
  const view::TopInstance instance = view::InstanceOf(holder);
  const auto bytes = [&](std::optional<double> units) {
    return units && top.memory_unit_bytes ? std::optional(*units * *top.memory_unit_bytes)
                                          : std::nullopt;
  };
  std::vector<std::string> memory;
  std::vector<std::string> cores;
  for (const Holding& holding : holder.holdings) {
    if (holding.card.empty()) continue;
    memory.push_back(fmt::format("gpu{}({}GiB)", holding.card, Gibibytes(bytes(holding.memory))));
    if (holding.compute > 0) {
      cores.push_back(fmt::format("gpu{}({})", holding.card, holding.compute));
    }
  }
  std::vector<Cell> cells = {InGibibytes(bytes(instance.memory_units)),
                             memory.empty() ? PlainCell({}) : Join(memory, ",")};
  if (top.cores.total > 0) cells.insert(cells.end(), {ShareCell(instance.cores), Join(cores, ",")});
  return cells;
}

// gpu0,gpu2
std::string CardNames(const TopNode& top, const view::Holder& holder) {
  std::vector<std::string> names;
  for (const std::optional<std::int64_t> index : view::IndexesOf(holder, top.row)) {
    names.push_back(index ? fmt::format("gpu{}", *index) : std::string(kUnknown));
  }
  return NamesDatum(names, /*has_cards=*/true).Text();
}

// What follows a holder's namespace and name.
std::vector<Cell> InstanceCells(const TopNode& top, const view::Holder& holder) {
  if (top.mode == Mode::kShare) return ShareCells(top, holder);
  if (top.mode == Mode::kTopology) {
    return {ShareCell(holder.share), PlainCell(NamesDatum(holder.Cards(), /*has_cards=*/true))};
  }
  std::vector<Cell> cells = {HolderStatusCell(holder), ShareCell(holder.share)};
  if (top.row.IsMeasured()) cells.emplace_back(CardNames(top, holder));
  if (top.mode == Mode::kOwn) {
    cells.push_back(PlainCell(ResourcesDatum(holder.requests)));
  }
  return cells;
}

std::vector<std::string_view> InstanceHeadings(const TopNode& top) {
  std::vector<std::string_view> headings = {"NAMESPACE", "NAME"};
  const auto add = [&](std::initializer_list<std::string_view> more) {
    headings.insert(headings.end(), more);
  };
  if (top.mode == Mode::kShare) {
    add({"GPU_MEM(Requested)", "GPU_MEM(Allocated)"});
    if (top.cores.total > 0) add({"GPU_CORE(Requested)", "GPU_CORE(Allocated)"});
  } else if (top.mode == Mode::kTopology) {
    add({"GPU(Requested)", "GPU(Allocated)"});
  } else {
    add({"STATUS", "GPU(Requested)"});
    if (top.row.IsMeasured()) add({"GPU(Allocated)"});
    if (top.mode == Mode::kOwn) add({"REQUEST"});
  }
  return headings;
}

std::string Instances(const TopNode& top, bool colour) {
  if (top.row.holders.empty()) return "";
  Table table(colour, 2);
  table.AddUnderlined(InstanceHeadings(top));
  for (const view::Holder& holder : top.row.holders) {
    std::vector<Cell> cells = InstanceCells(top, holder);
    cells.insert(cells.begin(), {holder.namespace_name, HolderName(holder)});
    table.AddRow(std::move(cells));
  }
  return "Instances:\n" + table.Take();
}

template <typename Value>
std::string Matrix(std::string_view title, const std::vector<std::vector<Value>>& rows,
                   bool colour) {
  if (rows.empty()) return "";
  Table table(colour, 2);
  std::vector<Cell> headings = {""};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    headings.emplace_back(fmt::format("GPU{}", i), Tone::kHeading);
  }
  table.AddRow(headings);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::vector<Cell> cells = {headings[i + 1]};
    for (const Value& value : rows[i]) cells.emplace_back(Datum(value).Text());
    table.AddRow(std::move(cells));
  }
  return fmt::format("{}:\n{}", title, table.Take());
}

std::string Matrices(const TopNode& top, bool colour) {
  const Links& links = top.row.pools.front().links;
  return Matrix("LinkTypeMatrix", links.types, colour) +
         Matrix("BandwidthMatrix", links.bandwidths, colour);
}

std::string TopologyCards(const TopNode& top, bool colour) {
  if (top.cards.empty()) return "";
  Table table(colour, 2);
  table.AddHeadings({"INDEX", "STATUS", "HEALTHY"});
  table.AddRow({"----", "------", "-------"});
  for (const view::TopCard& card : top.cards) {
    table.AddRow({"GPU" + card.id, PlainCell(UseOf(card)), PlainCell(card.healthy)});
  }
  return "GPUs:\n" + table.Take();
}

std::string ShareCards(const TopNode& top, bool colour) {
  if (top.cards.empty()) return "";
  const auto size = [](std::optional<double> bytes) {
    return ShareCell(bytes.value_or(0) / kGibibyte).text + " GiB";
  };
  const auto taken = [](const view::Fill& fill, const std::string& amount) {
    return fill.allocated ? Cell(fmt::format("{}({})", amount, PercentOf(fill))) : PlainCell({});
  };
  std::vector<std::string_view> headings = {"INDEX", "MEMORY(Total)", "MEMORY(Allocated)"};
  if (top.cores.total > 0) headings.insert(headings.end(), {"CORE(Total)", "CORE(Allocated)"});
  Table table(colour, 2);
  table.AddUnderlined(headings);
  for (const view::TopCard& card : top.cards) {
    std::vector<Cell> cells = {card.id, size(card.memory_bytes.total),
                               taken(card.memory_bytes, size(card.memory_bytes.allocated))};
    if (top.cores.total > 0) {
      cells.insert(cells.end(), {ShareCell(card.cores.total),
                                 taken(card.cores, ShareCell(card.cores.allocated).text)});
    }
    table.AddRow(std::move(cells));
  }
  return "GPUs:\n" + table.Take();
}

std::string Summary(const TopNode& top) {
  const view::CardCounts& cards = top.row.cards;
  const bool aligned = top.mode != Mode::kShare && top.mode != Mode::kTopology;
  std::string out =
      fmt::format("GPU Summary:\n  Total GPUs: {}{}\n  Allocated GPUs: {}\n  Unhealthy GPUs: {}\n",
                  aligned ? "    " : "", TotalCell(cards).text, ShareCell(AllocatedOf(top)).text,
                  UnhealthyCell(cards).text);
  if (top.mode == Mode::kShare) {
    out +=
        fmt::format("  Total GPU Memory: {}\n  Allocated GPU Memory: {}\n",
                    InGibibytes(top.memory_bytes.total), InGibibytes(top.memory_bytes.allocated));
  }
  if (top.mode == Mode::kShare && top.cores.total > 0) {
    out += fmt::format("  Total GPU Core: {}\n  Allocated GPU Core: {}\n",
                       ShareCell(top.cores.total).text, ShareCell(top.cores.allocated).text);
  }
  return out + PartialNote(cards.partial);
}

// In place of any mode's own cards and summary.
std::string MeasuredCards(const TopNode& top, bool colour) {
  const view::TopMetrics metrics = view::MetricsOf(top.row);
  Table table(colour, 2);
  table.AddUnderlined(
      {"INDEX", "MEMORY(Total)", "MEMORY(Allocated)", "MEMORY(Used)", "DUTY_CYCLE"});
  for (const view::TopMetric& card : metrics.cards) {
    table.AddRow({PlainCell(card.index ? Datum(card.index) : NullIfEmpty(card.uuid)),
                  InGibibytes(card.memory.total), InGibibytes(card.memory.allocated),
                  InGibibytes(card.memory.used), DutyCycle(card.busy)});
  }
  Table sums(colour, 2, 1);
  sums.AddRow({"Total GPUs:", TotalCell(top.row.cards)});
  sums.AddRow({"Allocated GPUs:", ShareCell(AllocatedOf(top))});
  sums.AddRow({"Unhealthy GPUs:", UnhealthyCell(top.row.cards)});
  sums.AddRow({"Total GPU Memory:", InGibibytes(metrics.memory.total)});
  sums.AddRow({"Allocated GPU Memory:", InGibibytes(metrics.memory.allocated)});
  sums.AddRow({"Used GPU Memory:", InGibibytes(metrics.memory.used)});
  return "GPUs:\n" + table.Take() + "GPU Summary:\n" + sums.Take() +
         PartialNote(top.row.cards.partial);
}

std::string CardsAndSummary(const TopNode& top, bool colour) {
  if (top.row.IsMeasured()) return MeasuredCards(top, colour);
  return (top.mode == Mode::kTopology ? TopologyCards(top, colour)
          : top.mode == Mode::kShare  ? ShareCards(top, colour)
                                      : "") +
         Summary(top);
}

}  // namespace

std::string TopDetails(const std::vector<TopNode>& nodes, bool colour) {
  std::string out;
  for (const TopNode& top : nodes) {
    out += '\n';
    out += Facts(top, colour);
    if (top.mode != Mode::kNone) {
      out += Instances(top, colour);
      if (top.mode == Mode::kTopology) out += Matrices(top, colour);
      out += CardsAndSummary(top, colour);
    }
    out += top.mode == Mode::kShare ? "\n\n" : "\n";
  }
  return out;
}

}  // namespace xpuview::render
