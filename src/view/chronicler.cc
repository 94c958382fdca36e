#include "view/chronicler.h"

#include <algorithm>
#include <set>

#include "scheme/scheme.h"
#include "view/facts.h"
#include "view/pods.h"

namespace xpuview::view {
namespace {

// Owners come by a watch of their own, which may lag.
constexpr Time kOwnersLag = 120;

}  // namespace

// The telling of one piece of news.
class Chronicler::Round {
 public:
  Round(Chronicler& memory, const News& news, Record record)
      : memory_(memory),
        news_(news),
        cluster_(news.cluster),
        vigil_(memory.vigil_),
        bulletin_(news, memory.last_ ? &*memory.last_ : nullptr, vigil_, record),
        claim_uses_(news.changes) {}

  Status Run(Time measured) {
    const bool is_whole = !memory_.last_ || news_.overflowed ||
                          memory_.last_->provenance().coverage != cluster_.provenance().coverage;
    if (cluster_.unattached().account && !cluster_.unattached().claimed.empty()) {
      unattached_ = RowOf(cluster_.unattached());
    }
    // First, so that the webhooks of this round have them.
    bulletin_.AddBy([&](ledger::Batch& batch) {
      return memory_.groups_.Tell(cluster_, !vigil_.IsLate(news_.at), batch);
    });
    std::vector<ledger::JobFact> unseen = memory_.jobs_.UnseenQueued(bulletin_);
    for (const state::Change& change : news_.changes) TellChange(change);
    // After any pods that they had, which their webhooks tell of.
    for (ledger::JobFact& job : unseen) memory_.jobs_.TellWholeWait(std::move(job), bulletin_);
    if (is_whole) {
      TellVanishedPods();
      memory_.nodes_.TellVanished(bulletin_);
      memory_.jobs_.TellAllOpen(bulletin_);
    }
    const bool ends_wait = memory_.nodes_.TimeAgents(bulletin_);
    if (is_whole || ends_wait || measured > 0) {
      for (const state::SharedNode& index : cluster_.nodes()) {
        if (is_whole || ends_wait || !cluster_.ReadingsOn(index->name).empty()) {
          TellNode(index->name, measured);
        }
      }
      TellNode("", 0);
    }
    if (is_whole) {
      for (const Pod* pod : cluster_.pods()) {
        if (!IsToldByNode(*pod)) TellPod(*pod, nullptr);
      }
    } else {
      for (const std::string& name : cluster_.NodesChangedSince(*memory_.last_)) TellNode(name, 0);
      for (const std::string& name : cluster_.NodesHostedOtherwiseThan(*memory_.last_)) {
        TellNode(name, 0);
      }
    }
    if (is_whole || queues_changed_) memory_.jobs_.TellQueued(bulletin_);
    if (is_whole || owners_changed_) TellUnconfirmed();
    TellLoneClaims();
    if (bulletin_.HasUnsent() || vigil_.HasUntold(Vigil::kFlushInterval)) {
      bulletin_.Send(vigil_.span());
      if (bulletin_.status()) memory_.vigil_.NoteTold();
    }
    return bulletin_.status();
  }

 private:
  NodeRow RowOf(const state::NodeIndex& index) const {
    std::vector<Warning> told_by_views;
    return RowOfNode(index, cluster_, told_by_views, /*with_usage=*/true);
  }

  bool IsToldByNode(const Pod& pod) const {
    return !pod.Finished() && !pod.node_name.empty() && cluster_.FindNode(pod.node_name) != nullptr;
  }

  // A claim that is not there to read may be for any device, unless the node has such cards.
  bool IsOfInterest(const Pod& pod) const {
    if (!scheme::MayBeAcceleratorPod(pod)) return false;
    if (memory_.pods_.contains(UidOf(pod.meta))) return true;
    const auto former = pod.claims.empty() ? std::nullopt : bulletin_.departed.ClusterAround(pod);
    const state::Cluster& cluster = former ? *former : cluster_;
    const scheme::ClusterFacts& facts = cluster.facts();
    if (!scheme::IsAcceleratorPod(pod, facts) || scheme::IsPlaceholderPod(pod)) return false;
    const state::NodeIndex* node = cluster.FindNode(pod.node_name);
    return pod.claims.empty() || !AcceleratorRequests(pod, facts).empty() ||
           (node != nullptr && !node->device_pools.empty()) ||
           std::all_of(pod.claims.begin(), pod.claims.end(), [&](const PodClaim& claim) {
             return facts.FindClaim(pod, claim) != nullptr;
           });
  }

  std::vector<ledger::HeldCard> CardsOn(const NodeRow& node, const NodeRow& unattached,
                                        const Pod& pod) const {
    const Holder* holder = FindHolder(node, pod);
    std::vector<ledger::HeldCard> cards;
    if (holder != nullptr) cards = CardsHeldBy(*holder, node);
    if (const Holder* beyond = FindHolder(unattached, pod)) {
      for (ledger::HeldCard& card : CardsHeldBy(*beyond, unattached)) {
        cards.push_back(std::move(card));
      }
    }
    if (!cards.empty()) return cards;
    return {{.card = {.model = node.models.size() == 1 ? node.models[0] : ""},
             .share = OnlyMonitors(pod, cluster_.facts()) ? std::optional(0.0) : std::nullopt}};
  }

  // For a state of the pod that its node does not have. What ended had other neighbours and
  // readings.
  std::vector<ledger::HeldCard> CardsOfOther(const Pod& pod) const {
    if (pod.node_name.empty()) return {};
    const std::optional<state::Cluster> former = bulletin_.departed.ClusterAround(pod);
    std::vector<Warning> told_by_views;
    if (former && !pod.claims.empty()) {
      return CardsOn(RowOfNode(*former->FindNode(pod.node_name), *former, told_by_views),
                     RowOfNode(former->unattached(), *former, told_by_views), *former->pods()[0]);
    }
    const Pod running = BeforeItsEnd(pod);
    state::NodeIndex index = IndexWith(running, pod.node_name, former ? *former : cluster_);
    if (pod.Finished()) index.pods = {&running};
    // The name has passed to another machine since.
    if (index.node != nullptr && pod.ended && pod.meta.created &&
        index.node->meta.created > std::max(pod.ended, pod.meta.created)) {
      index = {};
      index.name = pod.node_name;
      index.pods = {&running};
    }
    return CardsOn(RowOfNode(index, cluster_, told_by_views), unattached_, running);
  }

  // For a pod that has ended or gone, and does not say when.
  void GuessEnd(ledger::PodFact& fact, const Pod& pod, const state::Change* change,
                bool was_open) const {
    fact.is_estimate = change == nullptr || vigil_.IsLate(*change) ||
                       (!was_open && pod.Finished() && change->before);
    if (!fact.is_estimate) {
      fact.ended = change->at;
      return;
    }
    fact.ended =
        std::max({fact.created > fact.scheduled && fact.scheduled ? std::nullopt : fact.created,
                  fact.scheduled, fact.started, was_open ? vigil_.sighted() : std::nullopt,
                  pod.Finished() ? pod.faltered : pod.deleted})
            .value_or(news_.at);
  }

  // `node` has the pod as it is; it is null if none does.
  void TellPod(const Pod& pod, const state::Change* change, const NodeRow* node = nullptr) {
    if (!IsOfInterest(pod)) return;
    ledger::PodFact fact = FactOfPod(pod, cluster_);
    if (std::optional<ledger::JobFact> job = bulletin_.departed.JobOf(pod)) {
      if (!fact.job.queue.empty()) job->queue = fact.job.queue;
      fact.job = std::move(*job);
    }
    fact.cards = node != nullptr ? CardsOn(*node, unattached_, pod) : CardsOfOther(pod);
    fact.cards_since = change != nullptr ? change->at : news_.at;
    const bool is_gone = change != nullptr && change->deleted;
    if (pod.Finished() || is_gone) {
      const bool was_open = memory_.pods_.erase(fact.uid) > 0;
      fact.state = FinalStateOf(pod);
      fact.reason = ReasonOf(pod, fact.state);
      if (!fact.ended) GuessEnd(fact, pod, change, was_open);
    } else {
      const std::size_t digest = DigestOf(fact, pod);
      if (std::exchange(memory_.pods_[fact.uid], digest) == digest) return;
    }
    // A file that was written by hand may have no time at all.
    if (!fact.node.empty() && !fact.scheduled) fact.scheduled = fact.ended.value_or(news_.at);
    if (!fact.job.confirmed && !is_gone && pod.meta.created > news_.at - kOwnersLag) {
      memory_.unconfirmed_.try_emplace({pod.meta.namespace_name, pod.meta.name}, news_.at);
    }
    memory_.jobs_.Admit(fact.job);
    bulletin_.Add(&ledger::Batch::pods, std::move(fact));
  }

  void TellChange(const state::Change& change) {
    if (const auto* workload = std::get_if<Workload>(change.record.get())) {
      const auto* before = std::get_if<Workload>(change.before.get());
      owners_changed_ = true;
      queues_changed_ |=
          !workload->queued.empty() || (before != nullptr && !before->queued.empty());
      return memory_.jobs_.TellChange(*workload, change, bulletin_);
    }
    if (change.deleted && std::get_if<Node>(change.record.get()) != nullptr) {
      return memory_.nodes_.TellGoing(change, bulletin_);
    }
    const auto* pod = std::get_if<Pod>(change.record.get());
    if (pod == nullptr) return;
    if (change.deleted && change.missed) {
      if (memory_.pods_.erase(UidOf(pod->meta)) > 0) {
        bulletin_.Add(&ledger::Batch::vanished_pods, UidOf(pod->meta));
      }
    } else if (change.deleted || !IsToldByNode(*pod) ||
               cluster_.FindPod(pod->meta.namespace_name, pod->meta.name) != pod) {
      TellPod(*pod, &change);
    }
  }

  void TellVanishedPods() {
    if (cluster_.provenance().Of(Kind::kPod) != Coverage::kAll) return;
    std::set<std::string> absent;
    for (const auto& entry : memory_.pods_) absent.insert(entry.first);
    for (const Pod* pod : cluster_.pods()) {
      if (!absent.empty() && scheme::MayBeAcceleratorPod(*pod)) absent.erase(UidOf(pod->meta));
    }
    for (const std::string& uid : absent) {
      memory_.pods_.erase(uid);
      bulletin_.Add(&ledger::Batch::vanished_pods, uid);
    }
  }

  void TellNode(std::string_view name, Time measured) {
    const state::NodeIndex* index = name.empty() ? nullptr : cluster_.FindNode(name);
    const NodeRow row = index != nullptr ? RowOf(*index)
                        : name.empty()   ? unattached_
                                         : NodeRow{std::string(name)};
    std::optional<Time> unseen_since;
    if (vigil_.IsResuming(news_.at)) unseen_since = vigil_.sighted().value_or(news_.at);
    memory_.claims_.Note(row, news_.at, unseen_since, claim_uses_);
    if (name.empty()) return TellUsersOfUnattached();
    if (index == nullptr) return;
    memory_.nodes_.Tell(row, bulletin_);
    for (const Pod* pod : index->pods) {
      if (IsToldByNode(*pod)) TellPod(*pod, nullptr, &row);
    }
    for (const Holder& holder : row.holders) {
      if (measured == 0 || holder.pod == nullptr || holder.pod->phase != "Running") continue;
      if (std::optional<ledger::UsageFact> use = FactOfUse(holder, row, cluster_)) {
        use->at = news_.at;
        use->seconds = measured;
        bulletin_.Add(&ledger::Batch::usage, std::move(*use));
      }
    }
  }

  void TellUsersOfUnattached() {
    std::set<std::string_view> nodes;
    for (const Holder& holder : unattached_.holders) {
      if (holder.pod != nullptr && IsToldByNode(*holder.pod)) nodes.insert(holder.pod->node_name);
    }
    for (const std::string_view node : nodes) TellNode(node, 0);
  }

  void TellLoneClaims() {
    for (const std::string& uid : memory_.claims_.TakeVanished()) {
      bulletin_.Add(&ledger::Batch::vanished_pods, uid);
    }
    for (ledger::PodFact& fact : memory_.claims_.TakeFacts(news_.at)) {
      bulletin_.Add(&ledger::Batch::pods, std::move(fact));
    }
  }

  void TellUnconfirmed() {
    std::erase_if(memory_.unconfirmed_, [&](const auto& entry) {
      const Pod* pod = cluster_.FindPod(entry.first.first, entry.first.second);
      if (pod == nullptr || entry.second < news_.at - kOwnersLag) return true;
      if (!JobOf(cluster_, *pod).confirmed) return false;
      IsToldByNode(*pod) ? TellNode(pod->node_name, 0) : TellPod(*pod, nullptr);
      return true;
    });
  }

  Chronicler& memory_;
  const News& news_;
  const state::Cluster& cluster_;
  const Vigil& vigil_;
  Bulletin bulletin_;
  const ClaimUses claim_uses_;
  NodeRow unattached_;
  bool owners_changed_ = false;
  bool queues_changed_ = false;
};

Chronicler::Chronicler(const ledger::OpenItems& open, JobTeller::WebhookTest admits_webhook)
    : vigil_(open.observed_until),
      groups_(open),
      nodes_(open),
      jobs_(open, std::move(admits_webhook)) {
  for (const std::string& uid : open.pod_uids) pods_[uid] = 0;
}

void Chronicler::AssumeWatched(Time since, const News& first) {
  // After a gap, a pod may have used the claim meanwhile.
  if (!vigil_.AssumeWatched(since, first)) return;
  std::erase_if(pods_, [&](const auto& entry) { return claims_.Inherit(entry.first); });
}

Status Chronicler::Flush(Record record) {
  const std::optional<Vigil::Span>& span = vigil_.span();
  if (!span || vigil_.told_until() == span->second) return {};
  RETURN_IF_ERROR(record({.at = span->second, .observed = span}));
  vigil_.NoteTold();
  return {};
}

Status Chronicler::Tell(const News& news, Time measured, Record record) {
  // What went in a gap ends where the watch had got to, so the ledger must know that first.
  if (vigil_.IsBrokenBy(news)) RETURN_IF_ERROR(Flush(record));
  vigil_.Note(news);
  RETURN_IF_ERROR(Round(*this, news, record).Run(news.is_current ? measured : 0));
  last_ = news.cluster;
  return {};
}

}  // namespace xpuview::view
