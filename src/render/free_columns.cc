#include "render/free_columns.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "render/cells.h"

namespace xpuview::render {
namespace {

using view::FreeRow;
using Demand = view::DemandRow;
using view::Obstacle;

// In the order of Obstacle.
constexpr std::array<std::string_view, view::kObstacleCount> kObstacleWords = {
    "unhealthy",      "withheld", "NotReady",  "cordoned",
    "not advertised", "no CPU",   "no memory", "no pod slots"};

template <view::Sum FreeRow::*Member>
Datum ValueOf(const FreeRow& row) {
  return (row.*Member).value();
}

template <view::Sum FreeRow::*Member>
Cell RoughCell(const FreeRow& row, Time /*now*/) {
  return SumCell(row.*Member, row.is_estimate);
}

template <view::Sum view::FreeTotal::*Member>
Column<view::FreeTotal> TotalColumn(Heading heading) {
  return {heading, [](const view::FreeTotal& row) { return Datum((row.*Member).value()); },
          [](const view::FreeTotal& row, Time) {
            return SumCell(row.*Member, row.is_estimate && Member != &view::FreeTotal::held);
          }};
}

template <Obstacle Which>
Datum Unusable(const FreeRow& row) {
  return row.unusable[static_cast<std::size_t>(Which)].value();
}

Datum UnusableCards(const FreeRow& row) {
  std::optional<double> cards;
  for (const view::Sum& sum : row.unusable) {
    if (sum.value()) cards = cards.value_or(0) + *sum.value();
  }
  return cards == 0 && !Unusable<Obstacle::kUnhealthy>(row).AsNumber() ? Datum() : Datum(cards);
}

Cell UnusableCell(const FreeRow& row, Time /*now*/) {
  std::vector<std::string> reasons;
  for (std::size_t i = 0; i < view::kObstacleCount; ++i) {
    const std::optional<double> cards = row.unusable[i].value();
    if (cards > 0) {
      reasons.push_back(fmt::format("{} {}", SumCell(row.unusable[i]).text, kObstacleWords[i]));
    }
  }
  return reasons.empty() ? PlainCell(UnusableCards(row))
                         : Cell(Join(reasons, ", "), Tone::kWarning);
}

// `2..10`: 2 cards of this model are wanted, and 8 more of this one or another.
Cell WaitingCell(const view::Waiting& waiting) {
  const std::optional<double> least = waiting.cards.value();
  std::optional<double> most = least;
  Accumulate(most, waiting.flexible_cards.value());
  Cell cell = SumCell(waiting.cards);
  if (least && waiting.flexible_cards.is_bound()) {
    cell.text = ">=" + ShareCell(least).text;
  } else if (most > least && !waiting.cards.is_bound()) {
    cell.text += ".." + ShareCell(most).text;
  }
  if (most > 0) cell.tone = Tone::kWarning;
  return cell;
}

std::string NameOf(const view::Model& model) {
  if (!model.name.empty() || model.vendor.empty()) return NullIfEmpty(model.name).Text();
  return fmt::format("{} ({})", kUnknown, model.vendor);
}

Datum ModelsOf(const Demand& row) {
  if (!row.models) return {};
  return Datum::Each(*row.models, [](const view::Model& model) {
    return Datum::Object{{"vendor", NullIfEmpty(model.vendor)}, {"model", NullIfEmpty(model.name)}};
  });
}

Cell ModelsCell(const Demand& row, Time /*now*/) {
  if (!row.models) return PlainCell({});
  if (row.models->empty()) return {"no node offers it", Tone::kBad};
  std::vector<std::string> names;
  for (const view::Model& model : *row.models) names.push_back(NameOf(model));
  return Join(names, " or ");
}

Cell CardsCell(std::optional<double> cards, const Demand& row) {
  Cell cell = ShareCell(cards);
  if (cards && row.is_estimate) cell.text.insert(0, "<=");
  return cell;
}

}  // namespace

const std::vector<Column<FreeRow>>& FreeColumns() {
  static const std::vector<Column<FreeRow>> kColumns = {
      {{"MODEL", "model"},
       [](const FreeRow& row) { return NullIfEmpty(row.model.name); },
       [](const FreeRow& row, Time) { return Cell(NameOf(row.model)); }},
      {{"VENDOR", "vendor", Shown::kWide},
       [](const FreeRow& row) { return NullIfEmpty(row.model.vendor); }},
      {{"NODES", "nodes", Shown::kWide}, [](const FreeRow& row) { return Datum(row.nodes); }},
      {{"TOTAL", "total"}, ValueOf<&FreeRow::total>, RoughCell<&FreeRow::total>},
      {{"HELD", "held"},
       ValueOf<&FreeRow::held>,
       [](const FreeRow& row, Time) { return SumCell(row.held); }},
      {{"FREE", "free"}, ValueOf<&FreeRow::free>, RoughCell<&FreeRow::free>},
      {{"USABLE", "usable"},
       ValueOf<&FreeRow::usable>,
       [](const FreeRow& row, Time now) {
         return Cell(RoughCell<&FreeRow::usable>(row, now).text,
                     row.usable.value() > 0 ? Tone::kGood : Tone::kPlain);
       }},
      {{"MOST/NODE", "mostOnOneNode"},
       ValueOf<&FreeRow::most_on_one_node>,
       RoughCell<&FreeRow::most_on_one_node>},
      {{"BEST_NODE", "bestNode", Shown::kWide},
       [](const FreeRow& row) { return NullIfEmpty(row.best_node); },
       [](const FreeRow& row, Time) { return PlainCell(row.best_node); }},
      {{"LEFT", "leftOnHeldCards"},
       ValueOf<&FreeRow::left_on_held>,
       RoughCell<&FreeRow::left_on_held>},
      {{"PENDING", "pending.cards"},
       [](const FreeRow& row) { return Datum(row.pending.cards.value()); },
       [](const FreeRow& row, Time) { return WaitingCell(row.pending); }},
      {{"PENDING_FLEXIBLE", "pending.flexibleCards", Shown::kNever},
       [](const FreeRow& row) { return Datum(row.pending.flexible_cards.value()); }},
      {{"PENDING_PODS", "pending.pods", Shown::kNever},
       [](const FreeRow& row) { return Datum(row.pending.pods.value()); }},
      {{"PENDING_EXACT", "pending.exact", Shown::kNever},
       [](const FreeRow& row) { return Datum(row.pending.Exact()); }},
      {{"QUEUED", "queued.cards"},
       [](const FreeRow& row) { return Datum(row.queued.cards.value()); },
       [](const FreeRow& row, Time) { return WaitingCell(row.queued); }},
      {{"QUEUED_FLEXIBLE", "queued.flexibleCards", Shown::kNever},
       [](const FreeRow& row) { return Datum(row.queued.flexible_cards.value()); }},
      {{"QUEUED_PODS", "queued.pods", Shown::kNever},
       [](const FreeRow& row) { return Datum(row.queued.pods.value()); }},
      {{"QUEUED_EXACT", "queued.exact", Shown::kNever},
       [](const FreeRow& row) { return Datum(row.queued.Exact()); }},
      {{"UNUSABLE"}, UnusableCards, UnusableCell},
      {{"UNHEALTHY", "unusable.unhealthy", Shown::kNever}, Unusable<Obstacle::kUnhealthy>},
      {{"", "unusable.withheld", Shown::kNever}, Unusable<Obstacle::kWithheld>},
      {{"NOT_READY", "unusable.notReady", Shown::kNever}, Unusable<Obstacle::kNotReady>},
      {{"CORDONED", "unusable.cordoned", Shown::kNever}, Unusable<Obstacle::kCordoned>},
      {{"NOT_ADVERTISED", "unusable.notAdvertised", Shown::kNever},
       Unusable<Obstacle::kNotAdvertised>},
      {{"NO_CPU", "unusable.noCpu", Shown::kNever}, Unusable<Obstacle::kNoCpu>},
      {{"NO_MEMORY", "unusable.noMemory", Shown::kNever}, Unusable<Obstacle::kNoMemory>},
      {{"NO_POD_SLOTS", "unusable.noPodSlots", Shown::kNever}, Unusable<Obstacle::kNoPodSlots>},
      {{"EXACT", "exact", Shown::kNever}, [](const FreeRow& row) { return Datum(row.Exact()); }},
      {{"UNKNOWN_NODES", "unknownNodes", Shown::kNever},
       [](const FreeRow& row) { return Datum(row.unknown_nodes); }},
  };
  return kColumns;
}

const std::vector<Column<view::FreeTotal>>& FreeTotalColumns() {
  using Row = view::FreeTotal;
  static const std::vector<Column<Row>> kColumns = {
      {{"MODEL", "model"},
       [](const Row& row) { return NullIfEmpty(row.model.name); },
       [](const Row& row, Time) { return Cell(NameOf(row.model)); }},
      {{"VENDOR", "vendor", Shown::kWide},
       [](const Row& row) { return NullIfEmpty(row.model.vendor); }},
      TotalColumn<&Row::total>({"TOTAL", "total"}),
      TotalColumn<&Row::held>({"HELD", "held"}),
      TotalColumn<&Row::free>({"FREE", "free"}),
      TotalColumn<&Row::usable>({"USABLE", "usable"}),
      TotalColumn<&Row::most_on_one_node>({"MOST/NODE", "mostOnOneNode"}),
      {{"", "exact", Shown::kNever}, [](const Row& row) { return Datum(row.Exact()); }},
  };
  return kColumns;
}

const std::vector<Column<Demand>>& DemandColumns() {
  static const std::vector<Column<Demand>> kColumns = {
      {{"STATE", "state"},
       [](const Demand& row) { return Datum(row.queued ? "queued" : "pending"); }},
      {{"WANTS", "wants"},
       [](const Demand& row) { return NamesDatum(row.wants, /*has_cards=*/true); }},
      {{"PODS", "pods"}, [](const Demand& row) { return Datum(row.pods); }},
      {{"CARDS", "cards"},
       [](const Demand& row) { return Datum(row.cards); },
       [](const Demand& row, Time) { return CardsCell(row.cards, row); }},
      {{"LARGEST_POD", "largestPod"},
       [](const Demand& row) { return Datum(row.largest_pod); },
       [](const Demand& row, Time) { return CardsCell(row.largest_pod, row); }},
      {{"OLDEST", "oldest"},
       [](const Demand& row) { return TimeDatum(row.oldest); },
       [](const Demand& row, Time now) { return Cell(FormatAge(row.oldest, now)); }},
      {{"MODELS", "models"}, ModelsOf, ModelsCell},
      {{"", "exact", Shown::kNever},
       [](const Demand& row) { return Datum(row.cards && !row.is_estimate); }},
  };
  return kColumns;
}

}  // namespace xpuview::render
