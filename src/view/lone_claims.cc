#include "view/lone_claims.h"

#include <algorithm>

#include "base/text.h"
#include "view/facts.h"

namespace xpuview::view {
namespace {

// Every pod's claim is briefly without it.
constexpr Time kShortestLoneClaim = 60;

const Meta& ClaimOf(const Holder& holder) { return holder.holdings.front().claim->meta; }

// Of an attempt's UID, which ends in its start.
std::string StemOf(const NodeRow& node, const Holder& holder) {
  return fmt::format("{}@{}@", UidOf(ClaimOf(holder)), node.name);
}

}  // namespace

bool LoneClaims::Inherit(const std::string& uid) {
  return std::count(uid.begin(), uid.end(), '@') == 2 && inherited_.insert(uid).second;
}

LoneClaims::Attempt LoneClaims::Begin(const NodeRow& node, const Holder& holder, Time since) {
  const Meta& meta = ClaimOf(holder);
  return {{.uid = StemOf(node, holder) + std::to_string(since),
           .name = "resourceclaim/" + meta.name,
           .labels = meta.labels,
           .job = {.namespace_name = meta.namespace_name,
                   .owner = {"resource.k8s.io/v1", "ResourceClaim", meta.name, UidOf(meta)},
                   .confirmed = true,
                   .labels = meta.labels,
                   .created = meta.created},
           .node = node.name,
           .state = ledger::State::kInProgress,
           .created = since,
           .scheduled = since,
           .started = since,
           .cards = CardsHeldBy(holder, node)}};
}

// A claim does not say since when it has been alone.
LoneClaims::Attempt LoneClaims::BeginOrResume(const NodeRow& node, const Holder& holder, Time at) {
  const std::string stem = StemOf(node, holder);
  const auto found = inherited_.lower_bound(stem);
  std::optional<Time> recorded;
  if (found != inherited_.end() && found->starts_with(stem)) {
    recorded = ParseInt(inherited_.extract(found).value().substr(stem.size()));
  }
  return {Begin(node, holder, recorded.value_or(at)).fact, /*is_told=*/recorded.has_value()};
}

void LoneClaims::End(Attempt attempt, Time at, bool is_estimate) {
  if (!attempt.is_told) return;
  attempt.fact.state = ledger::State::kCompleted;
  attempt.fact.ended = at;
  attempt.fact.is_estimate = is_estimate;
  ended_.push_back(std::move(attempt.fact));
}

void LoneClaims::Note(const NodeRow& node, Time at, std::optional<Time> unseen_since,
                      const ClaimUses& uses) {
  std::map<std::string, Attempt> before;
  if (auto known = attempts_.extract(node.name)) before = std::move(known.mapped());
  for (const Holder& holder : node.holders) {
    if (!holder.pod_name.empty() || holder.holdings.empty()) continue;
    const Meta& claim = ClaimOf(holder);
    auto known = before.extract(UidOf(claim));
    Attempt attempt = known ? std::move(known.mapped()) : BeginOrResume(node, holder, at);
    // The time of pods that came and went between two looks is theirs.
    if (const auto use = uses.UseOf(claim, attempt.fact.scheduled.value_or(at))) {
      End(std::move(attempt), use->since, /*is_estimate=*/!use->is_unbroken);
      attempt = Begin(node, holder, std::clamp(use->until, std::min(use->since + 1, at), at));
    }
    attempts_[node.name][UidOf(claim)] = std::move(attempt);
  }
  for (auto& [uid, attempt] : before) {
    const Meta claim{.name = attempt.fact.job.owner.name,
                     .namespace_name = attempt.fact.job.namespace_name};
    const auto use = uses.UseOf(claim, attempt.fact.scheduled.value_or(at));
    const Time end = std::min(
        {unseen_since.value_or(at), use ? use->since : at, uses.EndOfSolitude(uid).value_or(at)});
    End(std::move(attempt), end, /*is_estimate=*/unseen_since.has_value());
  }
}

std::vector<ledger::PodFact> LoneClaims::TakeFacts(Time at) {
  std::vector<ledger::PodFact> facts = std::exchange(ended_, {});
  for (auto& [node, attempts] : attempts_) {
    for (auto& [uid, attempt] : attempts) {
      if (attempt.is_told || attempt.fact.scheduled > at - kShortestLoneClaim) continue;
      attempt.is_told = true;
      facts.push_back(attempt.fact);
    }
  }
  return facts;
}

}  // namespace xpuview::view
