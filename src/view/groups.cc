#include "view/groups.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/text.h"
#include "scheme/scheme.h"
#include "view/conceal.h"
#include "view/idle.h"

namespace xpuview::view {
namespace {

bool SharesCards(const Pool& pool) {
  if (pool.scheme == scheme::kWhole || pool.scheme == scheme::kTopology) return false;
  if (pool.scheme != scheme::kDra && pool.scheme != "neuron") return true;
  // These two hand out whole cards as well as parts, so it shows only in what is held.
  return std::any_of(pool.holdings.begin(), pool.holdings.end(), [](const Holding& holding) {
    return holding.share && std::abs(*holding.share - std::round(*holding.share)) > kShareNoise;
  });
}

class GroupTally {
 public:
  GroupTally(const ResourceGroup& group, const CpuLoad& cpu) : row_{.group = &group, .cpu = cpu} {}

  void Add(const NodeRow& node) {
    const CardCounts& cards = node.cards;
    const bool is_ready = node.node->ready == true;
    ++row_.nodes;
    row_.ready_nodes += is_ready ? 1 : 0;
    row_.is_degraded |=
        !is_ready || node.node->cordoned || cards.unhealthy > 0 || cards.missing > 0;
    row_.total.Add(cards.total);
    row_.held.Add(cards.held, cards.partial);
    row_.free.Add(cards.free, cards.free_is_bound);
    row_.unhealthy.Add(cards.unhealthy);
    row_.total_is_estimate |= cards.total_is_estimate;
    for (const std::string& model : node.models) AddUnique(row_.models, model);
    for (const Pool& pool : node.pools) {
      if (SharesCards(pool)) AddUnique(row_.sharing_schemes, pool.scheme);
      if (pool.scheme == scheme::kDra && !node.holders_known) row_.is_shared.reset();
    }
    if (node.pools.empty() && !cards.total) row_.is_shared.reset();
    holders_known_ &= node.holders_known;
    for (const Holder& holder : node.holders) AddJob(holder, *node.cluster);
  }

  void Count(bool is_decided) { ++(is_decided ? violations_ : row_.undecided); }

  GroupRow Finish(const state::Needs& needs, bool definitions_known) && {
    std::sort(row_.models.begin(), row_.models.end());
    std::sort(row_.sharing_schemes.begin(), row_.sharing_schemes.end());
    if (!row_.sharing_schemes.empty()) row_.is_shared = true;
    row_.is_certain = definitions_known;
    if (holders_known_) row_.jobs = std::ssize(jobs_);
    const bool is_whole =
        definitions_known && row_.undecided == 0 && (holders_known_ || !row_.group->HasRules());
    if (is_whole || violations_ > 0) row_.violations = violations_;
    bool any_unseen = false;
    for (const std::string& name : row_.group->namespaces) {
      if (needs.Sees(name)) {
        AddUnique(row_.namespaces, name);
      } else {
        any_unseen = true;
      }
    }
    if (any_unseen) row_.namespaces.emplace_back(kHidden);
    return std::move(row_);
  }

 private:
  void AddJob(const Holder& holder, const state::Cluster& cluster) {
    const auto key_of = [&](const Owner& owner) {
      return state::WorkloadKey(owner.api_version, owner.kind, holder.namespace_name, owner.name);
    };
    // Pods of one owner are of one job, which is slower to find.
    if (const Pod* pod = holder.pod; pod != nullptr && !pod->owner->name.empty() &&
                                     !owners_.insert(key_of(*pod->owner)).second) {
      return;
    }
    jobs_.insert(key_of(JobOf(cluster, holder).owner));
  }

  GroupRow row_;
  bool holders_known_ = true;
  std::int64_t violations_ = 0;
  std::unordered_set<std::string> owners_;
  std::unordered_set<std::string> jobs_;
};

}  // namespace

std::string_view GroupRow::StatusWord() const {
  if (nodes == 0) return "empty";
  if (ready_nodes == 0) return "down";
  return is_degraded ? "degraded" : "ok";
}

Answer<GroupRow> Groups(const state::Cluster& cluster, const state::Needs& needs) {
  const state::NodeGroups& groups = cluster.groups();
  Answer<NodeRow> nodes = NodesToInspect(cluster, needs);
  Answer<GroupRow> answer{.warnings = std::move(nodes.warnings), .as_of = nodes.as_of};
  std::vector<GroupTally> tallies;
  for (const CpuLoad& cpu : CpuLoadsOf(cluster)) {
    tallies.emplace_back(groups.all()[tallies.size()], cpu);
  }
  const auto tally_of = [&](const ResourceGroup* group) -> GroupTally& {
    return tallies[group - groups.all().data()];
  };
  for (const NodeRow& node : nodes.rows) {
    if (const ResourceGroup* group = groups.Of(node.name)) tally_of(group).Add(node);
  }
  const ViolationsAnswer found = ViolationsOn(nodes.rows, cluster);
  for (const Violation& row : found.rows) tally_of(groups.Find(row.group)).Count(true);
  for (const Violation& row : found.undecided) tally_of(groups.Find(row.group)).Count(false);
  for (const ResourceGroup& group : groups.all()) {
    if (!needs.AdmitsGroup(&group)) continue;
    answer.rows.push_back(std::move(tally_of(&group)).Finish(needs, groups.known()));
  }
  WarnOfUndecided(found, answer.warnings);
  ConcealWarnings(answer.warnings, needs);
  return answer;
}

}  // namespace xpuview::view
