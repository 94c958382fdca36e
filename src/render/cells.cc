#include "render/cells.h"

#include "base/text.h"
#include "render/columns.h"

namespace xpuview::render {
namespace {

Cell Marked(Cell cell, bool known, std::string_view mark) {
  if (known) cell.text.insert(0, mark);
  return cell;
}

Datum MarkOf(const Cell& cell) {
  if (cell.text.starts_with("~")) return "estimate";
  if (cell.text.starts_with(">=")) return "at-least";
  return cell.text.starts_with("<=") ? Datum("at-most") : Datum();
}

}  // namespace

Cell ShareCell(std::optional<double> share) {
  return share ? Cell(FormatDecimal(*share, 2)) : PlainCell({});
}

Cell TotalCell(const view::CardCounts& cards) {
  return Marked(PlainCell(cards.total), cards.total && cards.total_is_estimate, "~");
}

Cell HeldCell(const view::CardCounts& cards) {
  return Marked(ShareCell(cards.held), cards.held && cards.partial, ">=");
}

Cell FreeCell(const view::CardCounts& cards) {
  // A count of free cards is no surer than the total.
  const bool rough = cards.free > 0 && cards.total_is_estimate;
  Cell cell = Marked(PlainCell(cards.free), rough || (cards.free && cards.free_is_bound),
                     rough ? "~" : ">=");
  if (cards.free > 0) cell.tone = Tone::kGood;
  return cell;
}

Cell UnhealthyCell(const view::CardCounts& cards) {
  Cell cell = PlainCell(cards.unhealthy);
  if (cards.unhealthy > 0) cell.tone = Tone::kBad;
  return cell;
}

Cell SumCell(const view::Sum& sum, bool is_estimate) {
  Cell cell = ShareCell(sum.value());
  if (sum.value() > 0 && (is_estimate || (sum.is_bound() && sum.is_ceiling()))) {
    cell.text.insert(0, "~");
  } else if (sum.is_ceiling()) {
    cell.text.insert(0, "<=");
  } else if (sum.value() && sum.is_bound()) {
    cell.text.insert(0, ">=");
  }
  return cell;
}

Datum MarksDatum(const Cell& total, const Cell& held, const Cell& free) {
  return Datum::Object{{"total", MarkOf(total)}, {"held", MarkOf(held)}, {"free", MarkOf(free)}};
}

Cell NodeStatusCell(const view::NodeRow& row) {
  if (!row.status) return PlainCell({});
  if (*row.status == "Ready") return {*row.status, Tone::kGood};
  return {*row.status, row.status->starts_with("Ready") ? Tone::kWarning : Tone::kBad};
}

Cell PodStatusCell(const Pod& pod) {
  const std::string& status = pod.summary->status;
  if (status == "Running") return {status, Tone::kGood};
  if (pod.phase == "Succeeded") return {status, Tone::kFaint};
  const bool failing = pod.phase == "Failed" || Contains(status, "Err") ||
                       Contains(status, "BackOff") || Contains(status, "OOMKilled");
  return {status, failing ? Tone::kBad : Tone::kWarning};
}

std::string HolderName(const view::Holder& holder) {
  return holder.pod_name.empty() ? "resourceclaim/" + Join(holder.Claims(), ",") : holder.pod_name;
}

Datum HolderStatus(const view::Holder& holder) {
  if (holder.pod != nullptr) return holder.pod->summary->status;
  return holder.pod_name.empty() ? Datum("Allocated") : Datum();
}

Cell HolderStatusCell(const view::Holder& holder) {
  return holder.pod != nullptr ? PodStatusCell(*holder.pod) : PlainCell(HolderStatus(holder));
}

Cell GibibytesCell(const Datum& bytes) {
  if (!bytes.AsNumber()) return PlainCell({});
  return ShareCell(*bytes.AsNumber() / (1 << 30)).text + "Gi";
}

Cell SizeCell(std::optional<std::int64_t> bytes) {
  if (!bytes) return PlainCell({});
  auto amount = static_cast<double>(*bytes);
  for (const char* unit : {"B", "Ki", "Mi", "Gi", "Ti"}) {
    if (amount < 1024) return FormatDecimal(amount, 1) + unit;
    amount /= 1024;
  }
  return FormatDecimal(amount, 1) + "Pi";
}

Datum NamesDatum(const std::vector<std::string>& names, bool has_cards) {
  return names.empty() && has_cards ? Datum() : Datum(names);
}

Datum RolesDatum(const view::NodeRow& row) {
  return row.node != nullptr ? Datum(row.roles) : Datum();
}

Datum LabelsDatum(const StringMap& labels) {
  Datum::Object members;
  for (const auto& [key, value] : labels.Entries()) members.push_back({std::string(key), value});
  return members;
}

Datum TimeDatum(std::optional<Time> time) { return time ? Datum(FormatTime(*time)) : Datum(); }

Datum QuantityDatum(const Quantity& amount) {
  return amount.known() ? Datum(amount.ToString()) : Datum();
}

Datum ResourcesDatum(const Resources& resources) {
  Datum::Object amounts;
  for (const auto& [name, amount] : resources) amounts.push_back({name, QuantityDatum(amount)});
  return amounts;
}

Datum AgeDatum(std::optional<Time> created) { return created ? Datum(-*created) : Datum(); }

}  // namespace xpuview::render
