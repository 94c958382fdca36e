#include "ledger/memberships.h"

namespace xpuview::ledger {
namespace {

void InsertStay(Writing& writing, const GroupFact& fact, const Stay& stay) {
  if (stay.period.until <= stay.period.since) return;
  writing.db.Run(
      "INSERT INTO memberships (cluster, node, until, since, group_name, node_uid, seen, "
      "matters_until) VALUES ($1, $2, $3, $4, $5, $6, $7, $3)",
      writing.cluster, fact.node, stay.period.until, stay.period.since, stay.group, fact.node_uid,
      stay.seen);
}

// Whether that very node was in the group up to then.
bool WasIn(Writing& writing, const GroupFact& fact, Time until) {
  return writing.db
      .Number(
          "SELECT since FROM memberships WHERE cluster = $1 AND node = $2 AND until = $3 AND "
          "group_name = $4 AND node_uid = $5",
          writing.cluster, fact.node, until, fact.group, fact.node_uid)
      .has_value();
}

}  // namespace

void RecordGroup(Writing& writing, const GroupFact& fact, Time at) {
  Stay last;
  GroupFact before{fact.node};
  Time gone = kOpen;
  if (!writing.db
           .Query("SELECT since, group_name, node_uid, seen, matters_until FROM memberships "
                  "WHERE cluster = $1 AND node = $2 AND until = $3",
                  writing.cluster, fact.node, kOpen)
           .Next(last.period.since, last.group, before.node_uid, last.seen, gone)) {
    // As with its cards, what is first seen of a node speaks for the pods that it has already.
    return InsertStay(writing, fact, {{}, fact.group, at});
  }
  // A batch may be told again after later ones.
  if (at < last.seen) return;
  const bool is_another =
      !before.node_uid.empty() && !fact.node_uid.empty() && before.node_uid != fact.node_uid;
  if (!is_another && last.group == fact.group && gone == kOpen) return;

  Time since = at;
  if (is_another) since = std::clamp(fact.created.value_or(at), last.seen, at);
  // Nothing says when it moved, if that was while nobody looked.
  const bool is_dated =
      !fact.sighted || last.group.empty() || last.group == fact.group || is_another;
  last.period.until = is_dated ? since : std::clamp(*fact.sighted, last.seen, since);
  if (fact.group.empty()) {
    since = last.period.until;
  } else if (last.group.empty() && WasIn(writing, fact, last.period.since)) {
    last.group = fact.group;
    last.seen = last.period.since;
  }
  writing.db.Run("DELETE FROM memberships WHERE cluster = $1 AND node = $2 AND until = $3",
                 writing.cluster, fact.node, kOpen);
  InsertStay(writing, before, last);
  InsertStay(writing, fact, {{last.period.until, since}});
  InsertStay(writing, fact, {{since, kOpen}, fact.group, at});
}

void RecordMemberGone(Writing& writing, std::string_view node, Time at) {
  writing.db.Run(
      "UPDATE memberships SET matters_until = $4 WHERE cluster = $1 AND node = $2 AND until = $3 "
      "AND matters_until = $3 AND seen <= $4",
      writing.cluster, node, kOpen, at);
}

std::vector<std::string> PresentMembers(const Scope& scope) {
  std::vector<std::string> nodes;
  if (!scope.HasGroups()) return nodes;
  sql::Rows rows =
      scope.db.Query("SELECT node FROM memberships WHERE cluster = $1 AND matters_until = $2",
                     scope.cluster, kOpen);
  for (std::string node; rows.Next(node);) nodes.push_back(node);
  return nodes;
}

std::vector<Stay> StaysOf(const Scope& scope, std::string_view node, Period window) {
  window.until = std::max(window.until, window.since + 1);
  if (!scope.HasGroups()) return {{window}};
  sql::Rows rows = scope.db.Query(
      "SELECT since, until, group_name, seen FROM memberships WHERE cluster = $1 AND node = $2 AND "
      "until > $3 ORDER BY until",
      scope.cluster, node, window.since);
  std::vector<Stay> stays;
  for (Stay stay; window.since < window.until &&
                  rows.Next(stay.period.since, stay.period.until, stay.group, stay.seen) &&
                  stay.period.since < window.until;) {
    if (stay.period.since > window.since) stays.push_back({{window.since, stay.period.since}});
    stay.period = stay.period.Within(window);
    stays.push_back(stay);
    window.since = stay.period.until;
  }
  if (window.since < window.until) stays.push_back({window});
  return stays;
}

std::vector<Stay> PossibleStays(const Scope& scope, std::string_view node, Period window,
                                const std::vector<std::string>& groups) {
  std::vector<Stay> stays = StaysOf(scope, node, window);
  std::erase_if(
      stays, [&](const Stay& stay) { return !stay.group.empty() && !Admits(groups, stay.group); });
  return stays;
}

std::string GroupAt(const Scope& scope, std::string_view node, Time time) {
  return node.empty() ? "" : StaysOf(scope, node, {time, time})[0].group;
}

Stays::Stays(const Scope& scope, std::string_view node, Period window,
             const std::vector<std::string>& groups) {
  if (groups.empty()) {
    periods_.emplace_back();
    return;
  }
  for (const Stay& stay : StaysOf(scope, node, window)) {
    if (Admits(groups, stay.group)) periods_.push_back(stay.period);
  }
}

bool Stays::Meet(Period period) const {
  return std::any_of(periods_.begin(), periods_.end(),
                     [&](Period own) { return own.Meets(period); });
}

GroupRecord GroupsOnRecord(const Scope& scope) {
  if (!scope.HasGroups()) return {.ungrouped_until = scope.now};
  GroupRecord record;
  // Such as a node that was gone before its pods were first seen.
  std::optional<Time> until = scope.db.Number(
      "SELECT MAX((SELECT MAX(until) FROM charges WHERE node = nodes.id)) FROM nodes WHERE cluster "
      "= $1 AND NOT EXISTS (SELECT 1 FROM memberships WHERE cluster = $1 AND node = nodes.name)",
      scope.cluster);
  sql::Rows rows = scope.db.Query(
      "SELECT group_name, MAX(matters_until) FROM memberships WHERE cluster = $1 GROUP BY "
      "group_name",
      scope.cluster);
  std::string name;
  for (Time last = 0; rows.Next(name, last);) {
    if (name.empty()) {
      until = std::max(until.value_or(last), last);
    } else {
      record.names.push_back(name);
    }
  }
  if (until) record.ungrouped_until = std::min(*until, scope.now);
  return record;
}

}  // namespace xpuview::ledger
