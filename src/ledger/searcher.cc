#include "ledger/searcher.h"

#include <deque>
#include <limits>
#include <map>
#include <set>

#include "base/text.h"
#include "ledger/catalog.h"
#include "ledger/holdings.h"
#include "ledger/memberships.h"
#include "ledger/rehearsal.h"

namespace xpuview::ledger {
namespace {

// With more holdings than this to look at, going through the jobs fills a page sooner.
constexpr std::size_t kMostToSort = 4000;

using Positions = std::set<Position, std::greater<>>;

class ClusterSearcher final : public Searcher {
 public:
  ClusterSearcher(const Scope& scope, const JobSearch& search, Position after)
      : scope_(scope),
        search_(search),
        period_{search.since.value_or(kEarliestTime), search.until.value_or(kOpen)},
        asks_card_(!search.uuids.empty() || search.index),
        asks_hardware_(asks_card_ || search.model || !search.nodes.empty() ||
                       !search.groups.empty()),
        match_(Lowercase(search.match)),
        uuid_cards_(CardsByUuid(scope, search.uuids)) {
    if (period_.since <= period_.until) Begin(after);
  }

  const Scope& scope() const override { return scope_; }
  std::int64_t unplaced() const override { return unplaced_; }

  std::optional<Position> Peek() override {
    while (ahead_.empty() && walked_to_) WalkOn();
    return ahead_.empty() ? std::nullopt : std::optional(ahead_.front());
  }

  bool Pass() override {
    ahead_.pop_front();
    return !ahead_.empty() || !walked_to_;
  }

  std::optional<JobRow> JobAt(Position at) const override {
    std::optional<JobRow> job = JobById(scope_, at.second);
    if (!job || !Shows(job->namespace_name) || !Admits(search_.states, job->state) ||
        !IsMatch(job->namespace_name, job->owner.name) || !HasHolding(*job) || !HasLabels(*job)) {
      job.reset();
    }
    return job;
  }

 private:
  void Begin(Position after) {
    std::vector<Id> nodes = asks_hardware_ ? Nodes() : std::vector<Id>{};
    if (!search_.groups.empty()) nodes = InGroups(nodes);
    if (asks_card_) unplaced_ = CountUnplaced(nodes);
    std::optional<Positions> candidates;
    if (!search_.names.empty()) {
      candidates = JobsByName();
    } else if (asks_hardware_) {
      candidates = JobsOnNodes(nodes);
      is_holding_checked_ = candidates.has_value();
    }
    if (!candidates && !match_.empty() && !WantsOnlyOpen()) candidates = JobsByMatch();
    if (candidates) {
      ahead_.assign(candidates->upper_bound(after), candidates->end());
    } else {
      walked_to_ = std::min(after, {period_.until, std::numeric_limits<Id>::max()});
    }
  }

  bool Shows(std::string_view namespace_name) const {
    return Admits(search_.namespaces, namespace_name) && Sees(search_.sight, namespace_name);
  }
  bool WantsOnlyOpen() const {
    return !search_.states.empty() &&
           std::none_of(search_.states.begin(), search_.states.end(), IsFinal);
  }
  bool IsOfModel(const Hardware& card) const {
    return !search_.model || search_.model(card.vendor, card.model);
  }
  bool IsWanted(const Hardware& card) const {
    return IsOfModel(card) && (!search_.index || card.index == search_.index) &&
           (search_.uuids.empty() || UuidStartsWith(card.uuid, search_.uuids));
  }

  // Whether all that is known of a card on that node fits one that was asked for.
  bool MayBeWanted(Id node, const Hardware& card) const {
    if (search_.index && card.index && card.index != search_.index) return false;
    if (!card.model.empty() && !IsOfModel(card)) return false;
    if (search_.uuids.empty()) return true;
    if (!card.uuid.empty()) return UuidStartsWith(card.uuid, search_.uuids);
    return std::any_of(uuid_cards_.begin(), uuid_cards_.end(), [&](const CardOnNode& known) {
      return known.node == node &&
             (!card.index || !known.card.index || card.index == known.card.index);
    });
  }

  bool HeldAny(Id pod, FunctionRef<bool(const Hardware&)> test) const {
    static const std::string text = fmt::format(
        "SELECT {}, since, until, (SELECT name FROM nodes WHERE id = cards.node) FROM holdings "
        "JOIN cards ON cards.id = card WHERE pod = $1",
        kCardColumns);
    sql::Rows rows = scope_.db.Query(text, pod);
    Period held;
    std::string_view node;
    for (Hardware card; NextWithCard(rows, card, held.since, held.until, node);) {
      if (held.Meets(period_) && WasInGroup(node, held) && test(card)) return true;
    }
    return false;
  }
  bool WasInGroup(std::string_view node, Period period) const {
    if (search_.groups.empty()) return true;
    const auto stays = stays_.find(node);
    return stays != stays_.end() && stays->second.Meet(period);
  }
  bool HeldWanted(Id pod) const {
    return HeldAny(pod, [&](const Hardware& card) { return IsWanted(card); });
  }

  // Those on which a holding could meet the search.
  std::vector<Id> Nodes() const {
    std::set<Id> possible;
    for (const CardOnNode& known : uuid_cards_) possible.insert(known.node);
    const bool by_model = search_.model && !asks_card_ && search_.nodes.empty();
    if (by_model) {
      for (const auto& [id, name] : AllModels(scope_)) {
        if (!search_.model(name.vendor, name.model)) continue;
        sql::Rows rows = scope_.db.Query(
            "SELECT node FROM cards WHERE cluster = $1 AND vendor = $2 AND model = $3",
            scope_.cluster, name.vendor, name.model);
        for (Id node = 0; rows.Next(node);) possible.insert(node);
      }
    }
    const bool is_narrowed = by_model || !search_.uuids.empty();
    if (is_narrowed && search_.nodes.empty()) return {possible.begin(), possible.end()};
    std::vector<Id> nodes;
    for (const NodeName& node : NodesNamed(scope_, search_.nodes)) {
      if (!is_narrowed || possible.contains(node.id)) nodes.push_back(node.id);
    }
    return nodes;
  }

  // Those of them that were in one of the groups at some of the time.
  std::vector<Id> InGroups(const std::vector<Id>& nodes) {
    const std::set<Id> possible(nodes.begin(), nodes.end());
    std::vector<NodeName> named = NodesNamed(scope_, search_.nodes);
    std::erase_if(named, [&](const NodeName& node) { return !possible.contains(node.id); });
    std::vector<Id> members;
    ReadEach(
        scope_.db, named,
        [&](const NodeName& node) { return Stays(scope_, node.name, period_, search_.groups); },
        [&](const NodeName& node, Stays stays) {
          if (stays.empty()) return;
          stays_.emplace(node.name, std::move(stays));
          members.push_back(node.id);
        });
    return members;
  }

  std::int64_t CountUnplaced(const std::vector<Id>& nodes) const {
    const auto count_on = [&](Id node) {
      std::set<Id> pods;
      ForEachCharge(scope_, node, period_, [&](const Charge& charge) {
        if (charge.is_unnamed && Shows(charge.namespace_name)) pods.insert(charge.pod);
        return true;
      });
      return std::count_if(pods.begin(), pods.end(), [&](Id pod) {
        return HeldAny(pod, [&](const Hardware& card) { return MayBeWanted(node, card); }) &&
               !HeldWanted(pod);
      });
    };
    std::int64_t count = 0;
    ReadEach(scope_.db, nodes, count_on, [&](Id /*node*/, std::int64_t own) { count += own; });
    return count;
  }

  // `position_of` gives a job's place for an ID, or none.
  template <typename Ids>
  Positions PositionsOf(const Ids& ids,
                        FunctionRef<std::optional<Position>(Id)> position_of) const {
    Positions positions;
    ReadEach(scope_.db, ids, position_of, [&](Id /*id*/, std::optional<Position> at) {
      if (at) positions.insert(*at);
    });
    return positions;
  }
  static std::optional<Position> FirstPosition(sql::Rows rows) {
    Position at;
    return rows.Next(at.first, at.second) ? std::optional(at) : std::nullopt;
  }

  Positions JobsByName() const {
    Positions positions;
    for (const std::string& name : search_.names) {
      for (const std::string_view text : {
               "SELECT since, id FROM jobs WHERE cluster = $1 AND name = $2",
               "SELECT since, id FROM jobs WHERE cluster = $1 AND id_label = $2 AND id_label <> ''",
               "SELECT since, id FROM jobs WHERE id IN "
               "(SELECT job FROM pods WHERE cluster = $1 AND name = $2)",
               "SELECT since, id FROM jobs WHERE id IN "
               "(SELECT job FROM pods WHERE cluster = $1 AND id_label = $2 AND id_label <> '')",
           }) {
        sql::Rows rows = scope_.db.Query(text, scope_.cluster, name);
        for (Position at; rows.Next(at.first, at.second);) positions.insert(at);
      }
    }
    return positions;
  }

  bool IsMatch(std::string_view namespace_name, std::string_view name) const {
    if (!Contains(match_, "/")) return HasPart(name, match_) || HasPart(namespace_name, match_);
    return HasPart(std::string(namespace_name).append("/").append(name), match_);
  }

  // From the index of names, which is far smaller than the table. Absent if there are too many.
  std::optional<Positions> JobsByMatch() const {
    std::vector<Id> ids;
    sql::Rows rows = scope_.db.Query(
        "SELECT id, namespace, name FROM jobs WHERE cluster = $1 ORDER BY name", scope_.cluster);
    std::string_view namespace_name;
    std::string_view name;
    for (Id id = 0; rows.Next(id, namespace_name, name);) {
      if (!IsMatch(namespace_name, name) || !Shows(namespace_name)) continue;
      if (ids.size() == kMostToSort) return std::nullopt;
      ids.push_back(id);
    }
    return PositionsOf(ids, [&](Id id) {
      return FirstPosition(scope_.db.Query("SELECT since, id FROM jobs WHERE id = $1", id));
    });
  }

  // Those with a holding that meets the search. Absent if there are too many to look at.
  std::optional<Positions> JobsOnNodes(const std::vector<Id>& nodes) const {
    std::set<Id> pods;
    const auto rehearse = [&](Id node) {
      ForEachCharge(scope_, node, period_, [](const Charge& /*charge*/) { return true; });
    };
    const bool are_few = ForEachRehearsed(scope_.db, nodes, rehearse, [&](Id node) {
      ForEachCharge(scope_, node, period_, [&](const Charge& charge) {
        if (Shows(charge.namespace_name)) pods.insert(charge.pod);
        return pods.size() <= kMostToSort;
      });
      return pods.size() <= kMostToSort;
    });
    if (!are_few) return std::nullopt;
    const bool checks_cards = asks_card_ || search_.model || !search_.groups.empty();
    return PositionsOf(pods, [&](Id pod) -> std::optional<Position> {
      if (checks_cards && !HeldWanted(pod)) return std::nullopt;
      return FirstPosition(scope_.db.Query(
          "SELECT jobs.since, jobs.id FROM pods JOIN jobs ON jobs.id = job WHERE pods.id = $1",
          pod));
    });
  }

  // By strides, so that the walks of several clusters can take turns on one connection.
  void WalkOn() {
    constexpr std::int64_t kLongestStride = 8192;
    const Position after = *std::exchange(walked_to_, std::nullopt);
    // One namespace is left to the database, which passes over the others far sooner.
    const std::string text = fmt::format(
        "SELECT since, id, state, namespace FROM jobs WHERE cluster = $1 AND "
        "(since, id) < ($2, $3) AND until >= $4 AND ($5 = '' OR namespace = $5){} "
        "ORDER BY since DESC, id DESC LIMIT {}",
        WantsOnlyOpen() ? " AND state < 2" : "", stride_);
    sql::Rows rows = scope_.db.Query(text, scope_.cluster, after.first, after.second, period_.since,
                                     search_.namespaces.size() == 1 ? search_.namespaces[0] : "");
    State state{};
    std::string_view namespace_name;
    std::int64_t read = 0;
    for (Position at; rows.Next(at.first, at.second, state, namespace_name);) {
      if (Admits(search_.states, state) && Shows(namespace_name)) ahead_.push_back(at);
      if (++read == stride_) walked_to_ = at;
    }
    stride_ = std::min(stride_ * 4, kLongestStride);
  }

  bool HasHolding(const JobRow& job) const {
    if (is_holding_checked_ || (!asks_hardware_ && period_ == Period{})) return true;
    // One that never held anything has only its life to go by.
    if (!asks_hardware_ && !job.tally.first_scheduled) return job.life.Meets(period_);
    sql::Rows rows = scope_.db.Query(
        "SELECT id, node FROM pods WHERE job = $1 AND scheduled <= $3 AND "
        "(ended IS NULL OR ended >= $2) ORDER BY is_open DESC, born DESC",
        job.id, period_.since, period_.until);
    std::string_view node;
    for (Id pod = 0; rows.Next(pod, node);) {
      if (Admits(search_.nodes, node) && WasInGroup(node, period_) && HeldWanted(pod)) return true;
    }
    return false;
  }

  bool HasLabels(const JobRow& job) const {
    if (!search_.labels) return true;
    sql::Rows rows = scope_.db.Query("SELECT labels FROM pods WHERE job = $1", job.id);
    bool has_pods = false;
    for (StringMap labels; rows.Next(labels); has_pods = true) {
      std::vector<StringMap::Entry> entries = job.labels.Entries();
      for (const StringMap::Entry& entry : labels.Entries()) entries.push_back(entry);
      if (search_.labels(StringMap(std::move(entries)))) return true;
    }
    return !has_pods && search_.labels(job.labels);
  }

  const Scope& scope_;
  const JobSearch& search_;
  const Period period_;
  const bool asks_card_;
  const bool asks_hardware_;
  const std::string match_;
  const std::vector<CardOnNode> uuid_cards_;
  // By node, if groups were asked for: when it was in one. Only those that were have an entry.
  std::map<std::string, Stays, std::less<>> stays_;
  bool is_holding_checked_ = false;
  std::int64_t unplaced_ = 0;
  std::deque<Position> ahead_;
  std::optional<Position> walked_to_;  // Absent unless the walk has further to go.
  std::int64_t stride_ = 128;
};

}  // namespace

std::unique_ptr<Searcher> Searcher::Start(const Scope& scope, const JobSearch& search,
                                          Position after) {
  return std::make_unique<ClusterSearcher>(scope, search, after);
}

}  // namespace xpuview::ledger
