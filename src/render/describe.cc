#include "render/describe.h"

#include <fmt/core.h>

#include "render/cells.h"
#include "render/machine_columns.h"
#include "render/node_columns.h"
#include "render/node_fact_columns.h"

namespace xpuview::render {
namespace {

using view::NodeDetail;

std::vector<std::string> TaintsOf(const Node& node) {
  std::vector<std::string> taints;
  taints.reserve(node.taints.size());
  for (const auto& [key, value, effect] : node.taints) {
    taints.push_back(fmt::format("{}{}{}:{}", key, value.empty() ? "" : "=", value, effect));
  }
  return taints;
}

std::string Facts(const view::NodeRow& row, bool colour, Time now) {
  const Node& node = *row.node;
  const bool has_cards = row.cards.total != 0;
  Table table(colour);
  table.AddRow({"Name:", row.name});
  table.AddRow({"Status:", NodeStatusCell(row)});
  table.AddRow({"Roles:", PlainCell(row.roles)});
  table.AddRow({"InternalIP:", PlainCell(NullIfEmpty(node.internal_ip))});
  table.AddRow({"Kubelet:", PlainCell(NullIfEmpty(node.kubelet_version))});
  table.AddRow({"Age:", FormatAge(node.meta.created, now)});
  table.AddRow({"Taints:", PlainCell(TaintsOf(node))});
  table.AddRow({"Models:", PlainCell(NamesDatum(row.models, has_cards))});
  table.AddRow({"Schemes:", PlainCell(NamesDatum(row.schemes, has_cards))});
  table.AddRow({"Cards:", fmt::format("{} total, {} held, {} free, {} unhealthy",
                                      TotalCell(row.cards).text, HeldCell(row.cards).text,
                                      FreeCell(row.cards).text, UnhealthyCell(row.cards).text)});
  AddGroupFacts(row, table);
  AddMachineFacts(row, table);
  return table.Take();
}

std::string Holders(const NodeDetail& detail, bool colour, Time now) {
  const view::NodeRow& row = detail.row;
  if (row.holders.empty()) {
    return fmt::format("Holders:     {}\n", row.holders_known ? kNone : kUnknown);
  }
  Table table(colour, 2);
  table.AddUnderlined({"Namespace", "Name", "Status", "Age", "Share", "Cards", "Request"});
  for (const view::Holder& holder : row.holders) {
    const Meta& meta =
        holder.pod != nullptr ? holder.pod->meta : holder.holdings.front().claim->meta;
    table.AddRow({holder.namespace_name, HolderName(holder), HolderStatusCell(holder),
                  FormatAge(meta.created, now), ShareCell(holder.share),
                  PlainCell(NamesDatum(holder.Cards(), /*has_cards=*/true)),
                  PlainCell(ResourcesDatum(holder.requests))});
  }
  return "Holders:\n" + table.Take();
}

Cell AllocatedCell(const view::Allocated& allocated, bool raw) {
  const std::string amount = allocated.amount.ToString();
  if (raw || !allocated.amount.known()) return amount;
  if (!allocated.percent) return fmt::format("{} ({})", amount, kUnknown);
  return {fmt::format("{} ({}%)", amount, *allocated.percent),
          *allocated.percent > 100 ? Tone::kWarning : Tone::kPlain};
}

std::string ResourceSections(const NodeDetail& detail, bool colour) {
  Table allocatable(colour, 2);
  Table allocated(colour, 2);
  allocated.AddUnderlined({"Resource", "Requests", "Limits"});
  for (const view::ResourceRow& resource : detail.resources) {
    allocatable.AddRow({resource.name + ':', resource.allocatable.ToString()});
    allocated.AddRow({resource.name, AllocatedCell(resource.requests, resource.raw),
                      AllocatedCell(resource.limits, resource.raw)});
  }
  return fmt::format(
      "Allocatable:\n{}Allocated resources:\n  ({})\n{}", allocatable.Take(),
      detail.partial
          ? "Partial: only some namespaces could be read, so the true sums may be larger."
          : "Percentages are of the allocatable amount. Limits can add up to more.",
      allocated.Take());
}

std::string EventAge(const Event& event, Time now) {
  std::string age = FormatAge(event.last_seen, now);
  if (event.count <= 1) return age;
  return fmt::format("{} (x{} over {})", age, event.count, FormatAge(event.first_seen, now));
}

std::string Events(const NodeDetail& detail, bool colour, Time now) {
  if (!detail.events || detail.events->empty()) {
    return fmt::format("Events:      {}\n", detail.events ? kNone : kUnknown);
  }
  Table table(colour, 2);
  table.AddUnderlined({"Type", "Reason", "Age", "From", "Message"});
  for (const Event* event : *detail.events) {
    table.AddRow({{event->type, event->type == "Warning" ? Tone::kWarning : Tone::kPlain},
                  event->reason,
                  EventAge(*event, now),
                  event->source,
                  event->message});
  }
  return "Events:\n" + table.Take();
}

Datum HolderDatum(const view::Holder& holder) {
  return Datum::Object{{"namespace", holder.namespace_name},
                       {"pod", NullIfEmpty(holder.pod_name)},
                       {"status", HolderStatus(holder)},
                       {"share", holder.share},
                       {"cards", NamesDatum(holder.Cards(), /*has_cards=*/true)},
                       {"requests", ResourcesDatum(holder.requests)},
                       {"claims", holder.Claims()}};
}

Datum ResourceDatum(const view::ResourceRow& resource) {
  const auto percent = [&](const view::Allocated& sum) {
    return resource.raw ? Datum() : Datum(sum.percent);
  };
  return Datum::Object{{"name", resource.name},
                       {"allocatable", QuantityDatum(resource.allocatable)},
                       {"requests", QuantityDatum(resource.requests.amount)},
                       {"requestsPercent", percent(resource.requests)},
                       {"limits", QuantityDatum(resource.limits.amount)},
                       {"limitsPercent", percent(resource.limits)}};
}

Datum EventDatum(const Event* event) {
  return Datum::Object{{"type", event->type},
                       {"reason", event->reason},
                       {"source", NullIfEmpty(event->source)},
                       {"message", event->message},
                       {"count", event->count},
                       {"firstSeen", TimeDatum(event->first_seen)},
                       {"lastSeen", TimeDatum(event->last_seen)}};
}

// An item of `nodes`, with more.
Datum DetailDatum(const NodeDetail& detail) {
  const view::NodeRow& row = detail.row;
  const std::vector<view::NodeRow> alone = {row};
  Datum item = ItemOf(SheetOf(NodeColumns(), alone, 0), 0);
  item.Set("taints", TaintsOf(*row.node));
  item.Set("holders", row.holders_known || !row.holders.empty()
                          ? Datum::Each(row.holders, HolderDatum)
                          : Datum());
  item.Set("resources", Datum::Each(detail.resources, ResourceDatum));
  item.Set("events", detail.events ? Datum::Each(*detail.events, EventDatum) : Datum());
  return item;
}

}  // namespace

std::string RenderNodeDetails(const view::Answer<NodeDetail>& answer, const Style& style,
                              Time now) {
  if (IsDocument(style.format)) {
    return ListDocument(Datum::Each(answer.rows, DetailDatum), answer.warnings, answer.as_of,
                        style);
  }
  std::string out;
  for (const NodeDetail& detail : answer.rows) {
    if (!out.empty()) out += "\n\n";
    out += Facts(detail.row, style.colour, now);
    out += Holders(detail, style.colour, now);
    out += ResourceSections(detail, style.colour);
    out += Events(detail, style.colour, now);
  }
  return out;
}

}  // namespace xpuview::render
