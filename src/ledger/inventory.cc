#include "ledger/inventory.h"

#include <set>
#include <tuple>

#include "base/function_ref.h"
#include "ledger/catalog.h"
#include "ledger/memberships.h"
#include "ledger/rehearsal.h"

namespace xpuview::ledger {
namespace {

std::string SelectSpans(std::string_view condition) {
  return fmt::format(
      "SELECT {}, nodes.name, number, presence, since, until, retired_by FROM card_spans "
      "JOIN cards ON cards.id = card JOIN nodes ON nodes.id = card_spans.node WHERE {}",
      kCardColumns, condition);
}

void AddSpans(std::vector<CardSpan>& spans, sql::Rows rows,
              FunctionRef<bool(const Hardware&, Period)> is_wanted) {
  Period period;
  for (CardSpan span; NextWithCard(rows, span.card, span.node, span.count, span.presence,
                                   period.since, period.until, span.retired_by);) {
    span.since = period.since;
    span.until = period.until == kOpen ? std::nullopt : std::optional(period.until);
    if (is_wanted(span.card, period)) spans.push_back(span);
  }
}

void SortSpans(std::vector<CardSpan>& spans) {
  const auto key = [](const CardSpan& span) {
    return std::tuple<const std::string&, bool, std::optional<std::int64_t>, const std::string&,
                      Time, Presence>(span.node, span.card.uuid.empty(), span.card.index,
                                      span.card.uuid, span.since, span.presence);
  };
  std::stable_sort(spans.begin(), spans.end(),
                   [&](const CardSpan& a, const CardSpan& b) { return key(a) < key(b); });
}

}  // namespace

std::vector<CardSpan> ListCards(const Scope& scope, const InventorySearch& search) {
  static const std::string text =
      SelectSpans("card_spans.node = $1 AND until >= $2 AND presence IS NOT NULL");
  const bool only_lasting = !search.since && !search.until;
  const Period asked{search.since.value_or(kEarliestTime), search.until.value_or(kOpen)};
  std::set<Id> nodes_with_uuid;
  for (const CardOnNode& known : CardsByUuid(scope, search.uuids)) {
    nodes_with_uuid.insert(known.node);
  }
  const auto spans_of = [&](const NodeName& node) {
    std::vector<CardSpan> spans;
    if (!search.uuids.empty() && !nodes_with_uuid.contains(node.id)) return spans;
    const Stays stays(scope, node.name, only_lasting ? Period{kOpen - 1} : asked, search.groups);
    if (stays.empty()) return spans;
    AddSpans(spans, scope.db.Query(text, node.id, only_lasting ? kOpen : asked.since),
             [&](const Hardware& card, Period period) {
               return period.Meets(asked) && stays.Meet(period) &&
                      (!search.model || search.model(card.vendor, card.model)) &&
                      (search.uuids.empty() || UuidStartsWith(card.uuid, search.uuids));
             });
    return spans;
  };
  std::vector<CardSpan> all;
  ReadEach(scope.db, NodesNamed(scope, search.nodes), spans_of,
           [&](const NodeName& /*node*/, std::vector<CardSpan> spans) {
             std::move(spans.begin(), spans.end(), std::back_inserter(all));
           });
  SortSpans(all);
  return all;
}

std::vector<CardSpan> ListMissingCards(const Scope& scope) {
  static const std::string text =
      SelectSpans("card_spans.cluster = $1 AND until = $2 AND presence = 1");
  std::vector<CardSpan> spans;
  AddSpans(spans, scope.db.Query(text, scope.cluster, kOpen),
           [](const Hardware&, Period) { return true; });
  SortSpans(spans);
  return spans;
}

}  // namespace xpuview::ledger
