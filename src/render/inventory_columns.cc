#include "render/inventory_columns.h"

#include <array>

#include "render/cells.h"

namespace xpuview::render {
namespace {

using Span = ledger::CardSpan;

Cell PresenceCell(const Span& row, Time /*now*/) {
  constexpr std::array<const char*, 4> kWords = {"present", "missing", "retired", "gone"};
  constexpr std::array<Tone, 4> kTones = {Tone::kGood, Tone::kBad, Tone::kFaint, Tone::kFaint};
  const auto presence = static_cast<std::size_t>(row.presence);
  return {kWords[presence], kTones[presence]};
}

}  // namespace

const std::vector<Column<Span>>& InventoryColumns() {
  static const std::vector<Column<Span>> kColumns = {
      {{"NODE", "node"}, [](const Span& row) { return Datum(row.node); }},
      {{"INDEX", "index"}, [](const Span& row) { return Datum(row.card.index); }},
      {{"UUID", "uuid"}, [](const Span& row) { return NullIfEmpty(row.card.uuid); }},
      {{"VENDOR", "vendor", Shown::kWide},
       [](const Span& row) { return NullIfEmpty(row.card.vendor); }},
      {{"MODEL", "model"}, [](const Span& row) { return NullIfEmpty(row.card.model); }},
      {{"CARDS", "cards"}, [](const Span& row) { return Datum(row.count); }},
      {{"STATE", "state"},
       [](const Span& row) { return Datum(PresenceCell(row, 0).text); },
       PresenceCell},
      {{"SINCE", "since"}, [](const Span& row) { return TimeDatum(row.since); }},
      {{"UNTIL", "until"}, [](const Span& row) { return TimeDatum(row.until); }},
      {{"RETIRED_BY", "retiredBy", Shown::kWide},
       [](const Span& row) { return NullIfEmpty(row.retired_by); },
       [](const Span& row, Time) { return PlainCell(row.retired_by); }},
  };
  return kColumns;
}

}  // namespace xpuview::render
