#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/display.h"
#include "base/text.h"
#include "render/cells.h"
#include "render/top.h"
#include "render/top_words.h"
#include "scheme/scheme.h"

namespace xpuview::render {
namespace {

using view::Fill;
using view::Mode;
using view::TopNode;

constexpr std::string_view kTotal = "GPU(Total)";
constexpr std::string_view kAllocated = "GPU(Allocated)";
constexpr std::string_view kMode = "GPU(Mode)";
constexpr std::string_view kShareCards = "GPUs(Allocated/Total)";
constexpr std::string_view kShareMemory = "GPU_MEMORY(Allocated/Total)";
constexpr std::string_view kShareCores = "GPU_CORE(Allocated/Total)";
constexpr std::string_view kUnhealthy = "UNHEALTHY";

std::string Ratio(const Fill& fill) {
  return ShareCell(fill.allocated).text + '/' + ShareCell(fill.total).text;
}

std::string MemoryRatio(const Fill& bytes) {
  return fmt::format("{}/{} GiB", Gibibytes(bytes.allocated), Gibibytes(bytes.total));
}

std::string Figure(std::string_view title, std::string_view resource, const std::string& figure) {
  return fmt::format("{}{}{} In Cluster:\n{}\n", title,
                     resource.empty() ? "" : " of nodes which own resource ", resource, figure);
}

std::string WithPercent(const Fill& fill) {
  return fmt::format("{} ({})", Ratio(fill), PercentOf(fill));
}

std::string Naming(std::string_view what, std::vector<std::string> names) {
  constexpr std::size_t kMostNames = 5;
  if (names.empty()) return "";
  const std::string count = Plural(names.size(), "node");
  if (names.size() > kMostNames) {
    names.resize(kMostNames);
    names.emplace_back("...");
  }
  return fmt::format("{} {}: {}\n", what, count, Printable(Join(names, ", ")));
}

// `only` is the mode that all nodes are in, or kOwn.
std::string Footer(view::TopTotals totals, Mode only) {
  const std::string_view resource = only == Mode::kExclusive  ? scheme::kNvidiaGpu
                                    : only == Mode::kTopology ? scheme::kTopologyGpu
                                    : only == Mode::kShare    ? scheme::kGpuShareMemory
                                                              : "";
  std::string out = std::string(only == Mode::kShare ? 107 : 99, '-') + '\n';
  out += Figure("Allocated/Total GPUs", resource, WithPercent(totals.cards));
  if (only == Mode::kShare) {
    out += Figure(
        "Allocated/Total GPU Memory", resource,
        fmt::format("{}({})", MemoryRatio(totals.memory_bytes), PercentOf(totals.memory_bytes)));
    if (totals.cores.total > 0) {
      out += Figure("Allocated/Total GPU Core", scheme::kGpuShareCore, WithPercent(totals.cores));
    }
  }
  if (totals.unhealthy.allocated > 0) {
    out += Figure("Unhealthy/Total GPUs", resource, WithPercent(totals.unhealthy));
  }
  return out + Naming("These sums leave out the unknown figures of", std::move(totals.left_out)) +
         Naming("The total is an estimate for", std::move(totals.estimated));
}

}  // namespace

const std::vector<Column<TopNode>>& TopColumns() {
  static const std::vector<Column<TopNode>> kColumns = {
      {{"NAME", "name", Shown::kAlways, "metadata.name"},
       [](const TopNode& top) { return Datum(top.row.name); }},
      {{"IPADDRESS", "ip"}, AddressOf},
      {{"ROLE", "role"}, [](const TopNode& top) { return RolesDatum(top.row); }},
      {{"STATUS", "status"},
       [](const TopNode& top) { return Datum(top.row.status); },
       [](const TopNode& top, Time) { return NodeStatusCell(top.row); }},
      {{kTotal, "total"}, [](const TopNode& top) { return Datum(top.row.cards.total); }},
      {{kAllocated, "allocated", Shown::kAlways, "held"},
       [](const TopNode& top) { return Datum(top.row.cards.held); },
       [](const TopNode& top, Time) { return ShareCell(AllocatedOf(top)); }},
      {{kShareCards},
       [](const TopNode& top) { return Datum(top.row.cards.held); },
       [](const TopNode& top, Time) {
         return Cell(Ratio({AllocatedOf(top), Datum(top.row.cards.total).AsNumber()}));
       }},
      {{kShareMemory},
       [](const TopNode& top) { return Datum(top.memory_bytes.allocated); },
       [](const TopNode& top, Time) { return Cell(MemoryRatio(top.memory_bytes)); }},
      {{kShareCores},
       [](const TopNode& top) { return Datum(top.cores.allocated); },
       [](const TopNode& top, Time) {
         return Cell(top.cores.total == 0 ? "__" : Ratio(top.cores));
       }},
      {{kMode, "mode"}, [](const TopNode& top) { return Datum(top.mode_name); }},
      {{kUnhealthy, "unhealthy"},
       [](const TopNode& top) { return Datum(top.row.cards.unhealthy); },
       [](const TopNode& top, Time) { return UnhealthyCell(top.row.cards); }},
      {{"ESTIMATE", "estimate", Shown::kNever},
       [](const TopNode& top) { return Datum(top.row.cards.total_is_estimate); }},
      {{"PARTIAL", "partial", Shown::kNever},
       [](const TopNode& top) { return Datum(top.row.cards.partial); }},
  };
  return kColumns;
}

std::string TopSummary(const std::vector<TopNode>& nodes, bool named, const Style& style) {
  std::set<Mode> modes;
  for (const TopNode& top : nodes) modes.insert(top.mode);
  const Mode only = modes.size() == 1 ? *modes.begin() : Mode::kOwn;

  Sheet sheet = SheetOf(TopColumns(), nodes, 0);
  for (const std::string_view title : only == Mode::kShare
                                          ? std::vector{kTotal, kAllocated}
                                          : std::vector{kShareCards, kShareMemory, kShareCores}) {
    sheet.Hide(title);
  }
  modes.erase(Mode::kNone);
  if (modes.size() < 2 && !modes.contains(Mode::kOwn)) sheet.Hide(kMode);
  if (std::none_of(nodes.begin(), nodes.end(),
                   [](const TopNode& top) { return top.row.cards.unhealthy > 0; })) {
    sheet.Hide(kUnhealthy);
  }
  std::string out = RowStream(style).Render(sheet);
  if (style.format == Format::kCsv || !style.headers) return out;

  view::TopTotals totals = view::TotalsOf(nodes);
  const bool partial = totals.partial;
  // arena adds up tenths. Beside finer shares, the sum keeps its two decimals.
  if (!modes.contains(Mode::kOwn)) totals.cards.allocated = RoundToTenth(totals.cards.allocated);
  if (only != Mode::kNone && (only != Mode::kOwn || !named)) out += Footer(std::move(totals), only);
  return out + PartialNote(partial);
}

}  // namespace xpuview::render
