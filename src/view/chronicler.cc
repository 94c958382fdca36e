#include "view/chronicler.h"

#include <algorithm>
#include <set>

#include "model/host.h"
#include "scheme/scheme.h"
#include "view/backlog.h"
#include "view/departed.h"
#include "view/facts.h"
#include "view/pods.h"

namespace xpuview::view {
namespace {

using ledger::State;

// A batch is one transaction, and is held in memory.
constexpr std::size_t kMostFacts = 2500;
// A watch that resumes replays at once what it has missed.
constexpr Time kReplayTime = 3;
// Owners come by a watch of their own, which may lag.
constexpr Time kOwnersLag = 120;
constexpr Time kFlushInterval = 2;
// After a restart, agents have so long to come back.
constexpr Time kAgentsReturn = 120;

template <typename Object>
const Object* ObjectIn(const state::SharedRecord& record) {
  return record ? std::get_if<Object>(record.get()) : nullptr;
}

}  // namespace

// The telling of one piece of news.
class Chronicler::Round {
 public:
  Round(Chronicler& memory, const News& news, Record record)
      : memory_(memory),
        news_(news),
        cluster_(news.cluster),
        departed_(news.changes, cluster_),
        record_(record),
        batch_{.at = news.at} {}

  Status Run(Time measured) {
    const bool is_whole = !memory_.last_ || news_.overflowed ||
                          memory_.last_->provenance().coverage != cluster_.provenance().coverage;
    if (cluster_.unattached().account && !cluster_.unattached().claimed.empty()) {
      unattached_ = RowOf(cluster_.unattached());
    }
    // First, so that the webhooks of this round have them.
    const state::Change moved{.at = news_.at};
    size_ = memory_.groups_.Tell(cluster_, !IsLate(&moved), batch_);
    std::vector<ledger::JobFact> unseen = UnseenQueuedJobs();
    for (const state::Change& change : news_.changes) TellChange(change);
    // After any pods that they had, which their webhooks tell of.
    for (ledger::JobFact& job : unseen) TellWholeWait(std::move(job));
    if (is_whole) TellVanished();
    if (!memory_.last_ && !memory_.nodes_.empty()) memory_.agents_due_ = news_.at + kAgentsReturn;
    const bool ends_wait = memory_.agents_due_ && memory_.agents_due_ <= news_.at;
    if (ends_wait) memory_.agents_due_.reset();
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
    if (is_whole || queues_changed_) TellQueued();
    if (is_whole || owners_changed_) TellUnconfirmed();
    TellLoneClaims();
    const auto& watched = memory_.watched_;
    if (size_ > 0 || (watched && !(memory_.told_until_ > watched->second - kFlushInterval))) {
      batch_.observed = watched;
      Send();
      if (status_ && watched) memory_.told_until_ = watched->second;
    }
    return status_;
  }

 private:
  void Send() {
    if (status_) status_ = record_(std::move(batch_));
    batch_ = {.at = news_.at};
    size_ = 0;
  }

  template <typename Fact>
  void Add(std::vector<Fact> ledger::Batch::*list, Fact fact) {
    if (size_ >= kMostFacts) Send();
    (batch_.*list).push_back(std::move(fact));
    ++size_;
  }

  NodeRow RowOf(const state::NodeIndex& index) const {
    std::vector<Warning> told_by_views;
    return RowOfNode(index, cluster_, told_by_views, /*with_usage=*/true);
  }

  // By us, or by the last leader.
  std::optional<Time> ToldUntil() const { return std::max(memory_.told_until_, memory_.sighted_); }

  // Whether it may have happened well before we heard of it.
  bool IsLate(const state::Change* change) const {
    const auto& watched = memory_.watched_;
    return change == nullptr || change->missed || !watched ||
           (memory_.sighted_ && !memory_.follows_on_ && change->at <= watched->first + kReplayTime);
  }

  bool IsToldByNode(const Pod& pod) const {
    return !pod.Finished() && !pod.node_name.empty() && cluster_.FindNode(pod.node_name) != nullptr;
  }

  // A claim that is not there to read may be for any device, unless the node has such cards.
  bool IsOfInterest(const Pod& pod) const {
    if (!scheme::MayBeAcceleratorPod(pod)) return false;
    if (memory_.pods_.contains(UidOf(pod.meta))) return true;
    const auto former = pod.claims.empty() ? std::nullopt : departed_.ClusterAround(pod);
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
    const std::optional<state::Cluster> former = departed_.ClusterAround(pod);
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

  void AdmitWebhook(ledger::JobFact& job) const {
    if (!job.webhook.empty() && !(memory_.admits_webhook_ && memory_.admits_webhook_(job))) {
      job.webhook.clear();
    }
  }

  void Track(const ledger::JobFact& job) {
    if (!job.state || ledger::IsFinal(*job.state)) {
      if (job.confirmed) memory_.jobs_.erase(job.owner.uid);
    } else if (!job.owner.uid.empty()) {
      memory_.jobs_[job.owner.uid] = {job.namespace_name, job.owner, job.state == State::kInQueue};
    }
  }

  // For a pod that has ended or gone, and does not say when.
  void GuessEnd(ledger::PodFact& fact, const Pod& pod, const state::Change* change,
                bool was_open) const {
    fact.is_estimate = IsLate(change) || (!was_open && pod.Finished() && change->before);
    if (!fact.is_estimate) {
      fact.ended = change->at;
      return;
    }
    fact.ended =
        std::max({fact.created > fact.scheduled && fact.scheduled ? std::nullopt : fact.created,
                  fact.scheduled, fact.started, was_open ? memory_.sighted_ : std::nullopt,
                  pod.Finished() ? pod.faltered : pod.deleted})
            .value_or(news_.at);
  }

  // `node` has the pod as it is; it is null if none does.
  void TellPod(const Pod& pod, const state::Change* change, const NodeRow* node = nullptr) {
    if (!IsOfInterest(pod)) return;
    ledger::PodFact fact = FactOfPod(pod, cluster_);
    if (std::optional<ledger::JobFact> job = departed_.JobOf(pod)) {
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
    AdmitWebhook(fact.job);
    if (fact.job.state) Track(fact.job);
    Add(&ledger::Batch::pods, std::move(fact));
  }

  void TellChange(const state::Change& change) {
    if (const auto* workload = ObjectIn<Workload>(change.record)) {
      return TellWorkload(*workload, change);
    }
    if (const auto* node = ObjectIn<Node>(change.record); node != nullptr && change.deleted) {
      return TellGoing(node->meta.name, change);
    }
    const auto* pod = ObjectIn<Pod>(change.record);
    if (pod == nullptr) return;
    if (change.deleted && change.missed) {
      if (memory_.pods_.erase(UidOf(pod->meta)) > 0) {
        Add(&ledger::Batch::vanished_pods, UidOf(pod->meta));
      }
    } else if (change.deleted || !IsToldByNode(*pod) ||
               cluster_.FindPod(pod->meta.namespace_name, pod->meta.name) != pod) {
      TellPod(*pod, &change);
    }
  }

  void TellGoing(const std::string& name, const state::Change& change) {
    TellEarlierGoing(name, change);
    const state::NodeIndex* index = cluster_.FindNode(name);
    // In a replay, the ledger may have its successor already.
    if (!memory_.last_ && index != nullptr && index->node != nullptr) return;
    if (memory_.nodes_.erase(name) == 0) return;
    Add(IsLate(&change) ? &ledger::Batch::vanished_nodes : &ledger::Batch::gone_nodes, name);
    // A batch has no order among its nodes, and this one is back already.
    if (index != nullptr) Send();
  }

  // Of a node that went while nothing could be recorded, and may have come meanwhile too.
  void TellEarlierGoing(const std::string& name, const state::Change& change) {
    const bool is_known = memory_.nodes_.contains(name);
    if (memory_.last_ && is_known && change.at >= news_.at - kFlushInterval) return;
    ledger::Batch earlier{.at = change.at};
    (IsLate(&change) ? earlier.vanished_nodes : earlier.gone_nodes) = {name};
    if (IsLate(&change)) {
      if (!is_known) return;
    } else if (!is_known || MetaOf(*change.record).created > ToldUntil()) {
      if (change.at <= ToldUntil()) return;
      const state::Cluster former = departed_.ClusterOf(change);
      std::vector<Warning> told_by_views;
      auto fact = FactOfNode(RowOfNode(*former.FindNode(name), former, told_by_views));
      if (fact && !fact->stocks.empty()) earlier.nodes = {std::move(*fact)};
      if (earlier.nodes.empty() && !is_known) return;
    }
    if (status_) status_ = record_(std::move(earlier));
  }

  void TellWorkload(const Workload& workload, const state::Change& change) {
    const auto* before = ObjectIn<Workload>(change.before);
    owners_changed_ = true;
    queues_changed_ |= !workload.queued.empty() || (before != nullptr && !before->queued.empty());
    const bool is_open = memory_.jobs_.contains(workload.meta.uid);
    const bool has_moved =
        before != nullptr ? before->progress != workload.progress : !workload.progress.empty();
    if (change.deleted ? !is_open : !has_moved) return;
    ledger::JobFact job = FactOfJob(
        workload.meta.namespace_name,
        {workload.api_version, workload.kind, workload.meta.name, workload.meta.uid}, &workload);
    if (change.deleted && !(job.state && ledger::IsFinal(*job.state))) {
      return TellLostJob(workload.meta.uid,
                         change.missed ? std::nullopt : std::optional(change.at));
    }
    if (job.state && ledger::IsFinal(*job.state) && !IsLate(&change)) job.ended = change.at;
    AdmitWebhook(job);
    Track(job);
    Add(&ledger::Batch::jobs, std::move(job));
  }

  // How one ended that went unseen is for its pods to say.
  void TellLostJob(const std::string& uid, std::optional<Time> seen_going) {
    const OpenJob open = memory_.jobs_.extract(uid).mapped();
    ledger::JobFact job{open.namespace_name, open.owner, /*confirmed=*/true};
    if (seen_going || open.is_queued) {
      job.state = State::kCancelled;
      job.ended = seen_going.value_or(memory_.sighted_.value_or(news_.at));
    }
    Add(&ledger::Batch::jobs, std::move(job));
  }

  void TellVanished() {
    const Provenance& provenance = cluster_.provenance();
    std::set<std::string> absent;
    if (provenance.Of(Kind::kPod) == Coverage::kAll) {
      for (const auto& entry : memory_.pods_) absent.insert(entry.first);
    }
    for (const Pod* pod : cluster_.pods()) {
      if (!absent.empty() && scheme::MayBeAcceleratorPod(*pod)) absent.erase(UidOf(pod->meta));
    }
    for (const std::string& uid : absent) {
      memory_.pods_.erase(uid);
      Add(&ledger::Batch::vanished_pods, uid);
    }
    std::erase_if(memory_.nodes_, [&](const auto& entry) {
      const state::NodeIndex* index = cluster_.FindNode(entry.first);
      if (provenance.Of(Kind::kNode) != Coverage::kAll ||
          (index != nullptr && index->node != nullptr)) {
        return false;
      }
      Add(&ledger::Batch::vanished_nodes, entry.first);
      return true;
    });
    for (const auto& [uid, open] : std::map(memory_.jobs_)) {
      const Workload* workload = cluster_.FindOwner(open.namespace_name, open.owner);
      if (workload == nullptr) {
        TellLostJob(uid, /*seen_going=*/std::nullopt);
        continue;
      }
      ledger::JobFact job = FactOfJob(open.namespace_name, open.owner, workload);
      AdmitWebhook(job);
      if (job.state) Track(job);
      if (job.state) Add(&ledger::Batch::jobs, std::move(job));
    }
  }

  void TellNode(std::string_view name, Time measured) {
    const state::NodeIndex* index = name.empty() ? nullptr : cluster_.FindNode(name);
    const NodeRow row = index != nullptr ? RowOf(*index)
                        : name.empty()   ? unattached_
                                         : NodeRow{std::string(name)};
    const bool is_late = !memory_.watched_ || memory_.watched_->first + kReplayTime >= news_.at;
    memory_.claims_.Note(
        row, news_.at, is_late ? std::optional(memory_.sighted_.value_or(news_.at)) : std::nullopt,
        departed_);
    if (name.empty()) return TellUsersOfUnattached();
    if (index == nullptr) return;
    if (std::optional<ledger::NodeFact> fact = FactOfNode(row);
        fact && (!fact->stocks.empty() || memory_.nodes_.contains(row.name))) {
      fact->awaits_agent =
          row.host != nullptr ? row.host->IsCutOffFromCards() : memory_.agents_due_.has_value();
      const std::size_t digest = DigestOf(*fact);
      if (std::exchange(memory_.nodes_[row.name], digest) != digest) {
        Add(&ledger::Batch::nodes, std::move(*fact));
      }
    }
    for (const Pod* pod : index->pods) {
      if (IsToldByNode(*pod)) TellPod(*pod, nullptr, &row);
    }
    for (const Holder& holder : row.holders) {
      if (measured == 0 || holder.pod == nullptr || holder.pod->phase != "Running") continue;
      if (std::optional<ledger::UsageFact> use = FactOfUse(holder, row, cluster_)) {
        use->at = news_.at;
        use->seconds = measured;
        Add(&ledger::Batch::usage, std::move(*use));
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
      Add(&ledger::Batch::vanished_pods, uid);
    }
    for (ledger::PodFact& fact : memory_.claims_.TakeFacts(news_.at)) {
      Add(&ledger::Batch::pods, std::move(fact));
    }
  }

  void TellQueued() {
    for (ledger::JobFact& job : FactsOfQueued(cluster_)) {
      const auto open = memory_.jobs_.find(job.owner.uid);
      if (open != memory_.jobs_.end() && open->second.is_queued) continue;
      AdmitWebhook(job);
      Track(job);
      Add(&ledger::Batch::jobs, std::move(job));
    }
  }

  // Those that came and went since the last round.
  std::vector<ledger::JobFact> UnseenQueuedJobs() const {
    std::vector<ledger::JobFact> jobs = departed_.QueuedJobs();
    std::erase_if(jobs, [&](const ledger::JobFact& job) {
      return memory_.jobs_.contains(job.owner.uid) ||
             (memory_.last_
                  ? memory_.last_->FindOwner(job.namespace_name, job.owner) != nullptr
                  : job.ended < ToldUntil() || job.created.value_or(0) + kLeadersLag < ToldUntil());
    });
    return jobs;
  }

  // A job without pods is on record only once it has been in a queue.
  void TellWholeWait(ledger::JobFact ended) {
    AdmitWebhook(ended);
    ledger::JobFact waiting = ended;
    waiting.state = State::kInQueue;
    waiting.ended.reset();
    // In one batch, so that nobody sees it wait.
    Add(&ledger::Batch::jobs, std::move(waiting));
    batch_.jobs.push_back(std::move(ended));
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
  const Departed departed_;
  Record record_;
  NodeRow unattached_;
  ledger::Batch batch_;
  std::size_t size_ = 0;
  Status status_;
  bool owners_changed_ = false;
  bool queues_changed_ = false;
};

Chronicler::Chronicler(const ledger::OpenItems& open,
                       std::function<bool(const ledger::JobFact&)> admits_webhook)
    : admits_webhook_(std::move(admits_webhook)), groups_(open), sighted_(open.observed_until) {
  for (const std::string& uid : open.pod_uids) pods_[uid] = 0;
  for (const std::string& name : open.nodes) nodes_[name] = 0;
  for (const ledger::JobFact& job : open.jobs) {
    jobs_[job.owner.uid] = {job.namespace_name, job.owner, job.state == State::kInQueue};
  }
}

void Chronicler::AssumeWatched(Time since, const News& first) {
  watched_ = {since, since};
  breaks_ = first.breaks;
  follows_on_ = since <= sighted_;
  // After a gap, a pod may have used the claim meanwhile.
  if (!follows_on_) return;
  std::erase_if(pods_, [&](const auto& entry) { return claims_.Inherit(entry.first); });
}

Status Chronicler::Flush(Record record) {
  if (!watched_ || told_until_ == watched_->second) return {};
  RETURN_IF_ERROR(record({.at = watched_->second, .observed = watched_}));
  told_until_ = watched_->second;
  return {};
}

Status Chronicler::Tell(const News& news, Time measured, Record record) {
  // What went in a gap ends where the watch had got to, so the ledger must know that first.
  if (watched_ && (!news.is_current || news.overflowed || news.breaks != breaks_)) {
    RETURN_IF_ERROR(Flush(record));
    sighted_ = std::exchange(watched_, std::nullopt)->second;
    follows_on_ = false;
  }
  breaks_ = news.breaks;
  if (news.is_current) {
    watched_ = {watched_ ? watched_->first : news.at,
                std::max(news.at, watched_ ? watched_->second : news.at)};
  }
  RETURN_IF_ERROR(Round(*this, news, record).Run(news.is_current ? measured : 0));
  last_ = news.cluster;
  return {};
}

}  // namespace xpuview::view
