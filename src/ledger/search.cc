#include "ledger/search.h"

#include <deque>
#include <limits>
#include <map>
#include <set>

#include "base/text.h"
#include "ledger/catalog.h"
#include "ledger/clusters.h"
#include "ledger/holdings.h"
#include "ledger/job_ranker.h"
#include "ledger/memberships.h"
#include "ledger/status.h"

namespace xpuview::ledger {
namespace {

// With more holdings than this to look at, going through the jobs fills a page sooner.
constexpr std::size_t kMostToSort = 4000;

// A job's place in the order: the start of its life, and its ID, which no other cluster's has.
using Position = std::pair<Time, Id>;
using Positions = std::set<Position, std::greater<>>;

std::optional<Position> ParsePosition(std::string_view text) {
  if (text.empty()) return Position{kOpen, std::numeric_limits<Id>::max()};
  const std::vector<std::string_view> parts = Split(text, '.');
  if (parts.size() != 2 || !ParseInt(parts[0]) || !ParseInt(parts[1])) return std::nullopt;
  return Position{*ParseInt(parts[0]), *ParseInt(parts[1])};
}

// Goes through the jobs of one cluster that may meet a search, the newest first.
class Searcher {
 public:
  Searcher(const Scope& scope, const JobSearch& search, Position after)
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

  const Scope& scope() const { return scope_; }
  std::int64_t unplaced() const { return unplaced_; }

  // Absent once there are no more.
  std::optional<Position> Peek() {
    while (ahead_.empty() && walked_to_) WalkOn();
    return ahead_.empty() ? std::nullopt : std::optional(ahead_.front());
  }

  // Passes the job that Peek has given, and returns it if it does meet the search.
  std::optional<JobRow> Take() {
    std::optional<JobRow> job = JobById(scope_, ahead_.front().second);
    ahead_.pop_front();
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
    std::vector<Id> members;
    for (const NodeName& node : NodesNamed(scope_, search_.nodes)) {
      if (!possible.contains(node.id)) continue;
      Stays stays(scope_, node.name, period_, search_.groups);
      if (stays.empty()) continue;
      stays_.emplace(node.name, std::move(stays));
      members.push_back(node.id);
    }
    return members;
  }

  std::int64_t CountUnplaced(const std::vector<Id>& nodes) const {
    std::int64_t count = 0;
    for (const Id node : nodes) {
      std::set<Id> pods;
      ForEachCharge(scope_, node, period_, [&](const Charge& charge) {
        if (charge.is_unnamed && Shows(charge.namespace_name)) pods.insert(charge.pod);
        return true;
      });
      count += std::count_if(pods.begin(), pods.end(), [&](Id pod) {
        return HeldAny(pod, [&](const Hardware& card) { return MayBeWanted(node, card); }) &&
               !HeldWanted(pod);
      });
    }
    return count;
  }

  static void AddPositions(Positions& positions, sql::Rows rows) {
    for (Position at; rows.Next(at.first, at.second);) positions.insert(at);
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
        AddPositions(positions, scope_.db.Query(text, scope_.cluster, name));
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
    Positions positions;
    for (const Id id : ids) {
      AddPositions(positions, scope_.db.Query("SELECT since, id FROM jobs WHERE id = $1", id));
    }
    return positions;
  }

  // Those with a holding that meets the search. Absent if there are too many to look at.
  std::optional<Positions> JobsOnNodes(const std::vector<Id>& nodes) const {
    std::set<Id> pods;
    for (const Id node : nodes) {
      ForEachCharge(scope_, node, period_, [&](const Charge& charge) {
        if (Shows(charge.namespace_name)) pods.insert(charge.pod);
        return pods.size() <= kMostToSort;
      });
      if (pods.size() > kMostToSort) return std::nullopt;
    }
    Positions positions;
    for (const Id pod : pods) {
      if ((asks_card_ || search_.model || !search_.groups.empty()) && !HeldWanted(pod)) continue;
      AddPositions(positions, scope_.db.Query(
                                  "SELECT jobs.since, jobs.id FROM pods JOIN jobs ON jobs.id = job "
                                  "WHERE pods.id = $1",
                                  pod));
    }
    return positions;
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

// Null once all have ended.
Searcher* WithNewest(std::deque<Searcher>& searchers) {
  Searcher* newest = nullptr;
  for (Searcher& searcher : searchers) {
    if (searcher.Peek() > (newest != nullptr ? newest->Peek() : std::nullopt)) newest = &searcher;
  }
  return newest;
}

void FillPage(std::deque<Searcher>& searchers, std::size_t limit, JobPage& page) {
  Position last;
  while (Searcher* searcher = WithNewest(searchers)) {
    const Position at = searcher->Peek().value_or(last);
    std::optional<JobRow> job = searcher->Take();
    if (!job) continue;
    if (page.jobs.size() >= std::max<std::size_t>(limit, 1)) {
      page.next = fmt::format("{}.{}", last.first, last.second);
      return;
    }
    last = at;
    page.jobs.push_back(StatusOfJob(searcher->scope(), std::move(*job)));
  }
}

void FillRankedPage(std::deque<Searcher>& searchers, JobRanker ranker, JobPage& page) {
  while (Searcher* searcher = WithNewest(searchers)) {
    if (!ranker.MayLookOn()) break;
    if (auto job = searcher->Take()) ranker.Take(searcher->scope(), std::move(*job));
  }
  ranker.Finish(page);
}

}  // namespace

JobPage SearchJobs(const Scope& scope, const JobSearch& search) {
  // Each page of a ranking looks at all the jobs.
  const std::optional<Position> after = ParsePosition(search.ranking ? "" : search.after);
  if (!after) {
    scope.db.Abort(
        FailAs(ErrorKind::kUsage, "{} is not the `next` of a page of jobs", Excerpt(search.after))
            .value());
    return {};
  }
  JobPage page;
  const std::vector<Scope> scopes = ScopesOf(scope, search.clusters);
  std::deque<Searcher> searchers;
  for (const Scope& each : scopes) {
    page.unplaced += searchers.emplace_back(each, search, *after).unplaced();
  }
  if (search.ranking) {
    FillRankedPage(searchers, JobRanker(scope.db, search), page);
  } else {
    FillPage(searchers, search.limit, page);
  }
  return page;
}

}  // namespace xpuview::ledger
