#include "view/departed.h"

#include "view/facts.h"

namespace xpuview::view {
namespace {

void Keep(state::SharedRecord record, std::map<std::string, state::SharedRecord>& records) {
  records.try_emplace(state::RecordKey(*record), record);
}

template <typename Object>
state::SharedRecord CopyOf(const Object& object) {
  return std::make_shared<const Record>(object);
}

template <typename Map>
std::vector<const state::Change*> ChangesOf(const Map& changes, std::string_view key) {
  std::vector<const state::Change*> found;
  for (auto [at, end] = changes.equal_range(key); at != end; ++at) found.push_back(at->second);
  return found;
}

bool IsReservedFor(const ResourceClaim& claim, const Pod& pod) {
  return std::any_of(claim.reserved_for.begin(), claim.reserved_for.end(),
                     [&](const PodReference& user) { return user.uid == pod.meta.uid; });
}

}  // namespace

const ResourceClaim* ReleasedClaim(const state::Change& change) {
  const auto* claim = std::get_if<ResourceClaim>(change.record.get());
  if (claim == nullptr) return nullptr;
  if (change.deleted && !claim->reserved_for.empty()) return claim;
  const auto* before = std::get_if<ResourceClaim>(change.before.get());
  if (before == nullptr) return nullptr;
  const auto has_left = [&](const PodReference& user) {
    return std::count(claim->reserved_for.begin(), claim->reserved_for.end(), user) == 0;
  };
  return std::any_of(before->reserved_for.begin(), before->reserved_for.end(), has_left) ? before
                                                                                         : nullptr;
}

Pod BeforeItsEnd(Pod pod) {
  if (pod.Finished()) pod.phase = "Running";
  return pod;
}

std::optional<Time> WhenPlaced(const Pod& pod) {
  return pod.scheduled ? pod.scheduled : pod.meta.created;
}

std::string KeyOfClaim(const Pod& pod, const PodClaim& claim) {
  return pod.meta.namespace_name + '/' + claim.name;
}

Departed::Departed(const std::vector<state::Change>& changes, const state::Cluster& cluster)
    : cluster_(cluster) {
  for (const state::Change& change : changes) {
    if (change.missed || !change.record) continue;
    const Record* record = change.record.get();
    if (const ResourceClaim* claim = ReleasedClaim(change)) {
      for (const PodReference& user : claim->reserved_for) {
        Reservation& known = reservations_[{claim->meta.Key(), user.uid}];
        known = {claim, known.was_shared || claim->reserved_for.size() > 1};
      }
    } else if (!change.deleted) {
      continue;
    } else if (const auto* owner = std::get_if<Workload>(record)) {
      if (!owner->meta.uid.empty()) owners_[owner->meta.uid] = &change;
    } else if (const auto* node = std::get_if<Node>(record)) {
      nodes_.emplace(node->meta.name, &change);
    } else if (const auto* slice = std::get_if<ResourceSlice>(record)) {
      slices_.emplace(slice->node_name, &change);
    }
  }
}

state::Cluster Departed::ClusterWith(const Records& records) const {
  std::vector<state::SharedRecord> ordered;
  ordered.reserve(records.size());
  for (const auto& entry : records) ordered.push_back(entry.second);
  return {std::move(ordered), cluster_.provenance(), cluster_.facts().catalog};
}

bool Departed::AddOwners(const Meta& meta, const Owner& first, Records& records) const {
  bool has_departed = false;
  for (const Owner* next = &first; !next->name.empty();) {
    const auto gone = owners_.find(next->uid);
    const Workload* owner = gone != owners_.end() ? &std::get<Workload>(*gone->second->record)
                                                  : cluster_.FindOwner(meta.namespace_name, *next);
    if (owner == nullptr) break;
    const state::SharedRecord record = CopyOf(*owner);
    if (!records.emplace(state::RecordKey(*record), record).second) break;
    has_departed |= gone != owners_.end();
    next = &owner->owner;
  }
  return has_departed;
}

std::optional<ledger::JobFact> Departed::JobOf(const Pod& pod) const {
  Records chain;
  if (owners_.empty() || !AddOwners(pod.meta, *pod.owner, chain)) return std::nullopt;
  ledger::JobFact job = FactOfPod(pod, ClusterWith(chain)).job;
  const auto gone = owners_.find(job.owner.uid);
  if (gone != owners_.end() && job.state && !ledger::IsFinal(*job.state)) {
    job.state = ledger::State::kCancelled;
    job.ended = gone->second->at;
  }
  return job;
}

std::vector<ledger::JobFact> Departed::QueuedJobs() const {
  std::map<std::string, ledger::JobFact> jobs;  // By UID.
  for (const auto& [uid, change] : owners_) {
    if (std::get<Workload>(*change->record).queued.empty()) continue;
    Workload queued = std::get<Workload>(*change->record);
    // Only its members would tell whether a PodGroup without an owner has waited for any.
    if (queued.queued[0].summed && queued.owner.name.empty()) continue;
    queued.meta.deleting = false;
    Records chain;
    Keep(CopyOf(queued), chain);
    AddOwners(queued.meta, queued.owner, chain);
    for (const auto& entry : cluster_.facts().classes) Keep(CopyOf(*entry.second), chain);
    for (ledger::JobFact& job : FactsOfQueued(ClusterWith(chain))) {
      const auto gone = owners_.find(job.owner.uid);
      if (gone == owners_.end()) continue;
      job.state = ledger::State::kCancelled;
      job.ended = gone->second->at;
      jobs.try_emplace(std::string(gone->first), std::move(job));
    }
  }
  std::vector<ledger::JobFact> all;
  all.reserve(jobs.size());
  for (auto& entry : jobs) all.push_back(std::move(entry.second));
  return all;
}

void Departed::AddFormerNode(const state::Change& node, Records& records) const {
  Keep(node.record, records);
  const Meta& meta = MetaOf(*node.record);
  for (const state::Change* slice : ChangesOf(slices_, meta.name)) {
    // Other machines may have had its name.
    if (MetaOf(*slice->record).created <= node.at && slice->at >= meta.created) {
      Keep(slice->record, records);
    }
  }
}

state::Cluster Departed::ClusterOf(const state::Change& node) const {
  Records records;
  AddFormerNode(node, records);
  return ClusterWith(records);
}

const state::Change* Departed::FormerNode(const Pod& pod) const {
  const state::NodeIndex* index = cluster_.FindNode(pod.node_name);
  const Node* present = index != nullptr ? index->node : nullptr;
  const std::optional<Time> placed = WhenPlaced(pod);
  if (present != nullptr && placed >= present->meta.created) return nullptr;
  const state::Change* last = nullptr;
  for (const state::Change* change : ChangesOf(nodes_, pod.node_name)) {
    if (change->at >= placed) return change;
    last = change;
  }
  return present == nullptr ? last : nullptr;
}

bool Departed::AddClaims(const Pod& pod, Records& records) const {
  std::vector<state::SharedRecord> claims;
  for (const PodClaim& reference : pod.claims) {
    const auto former = reservations_.find({KeyOfClaim(pod, reference), pod.meta.uid});
    Reservation last = former != reservations_.end() ? former->second : Reservation{};
    const ResourceClaim* present = cluster_.facts().FindClaim(pod, reference);
    if (present != nullptr && IsReservedFor(*present, pod)) {
      last = {present, last.was_shared || present->reserved_for.size() > 1};
    }
    // Nothing says for how long others shared it.
    if (last.claim == nullptr || last.was_shared) return false;
    claims.push_back(CopyOf(*last.claim));
  }
  for (state::SharedRecord& claim : claims) Keep(std::move(claim), records);
  return !claims.empty();
}

void Departed::AddSlices(const Pod& pod, Records& records) const {
  for (const state::NodeIndex* index : {cluster_.FindNode(pod.node_name), &cluster_.unattached()}) {
    if (index == nullptr) continue;
    for (const scheme::DevicePool* pool : index->device_pools) {
      for (const ResourceSlice* slice : pool->slices) Keep(CopyOf(*slice), records);
    }
  }
}

std::optional<state::Cluster> Departed::ClusterAround(const Pod& pod) const {
  if (pod.node_name.empty()) return std::nullopt;
  Records records;
  const state::Change* former = FormerNode(pod);
  const Pod* present = cluster_.FindPod(pod.meta.namespace_name, pod.meta.name);
  const bool is_over =
      present == nullptr || present->Finished() || present->meta.uid != pod.meta.uid;
  if (!(is_over && AddClaims(pod, records)) && former == nullptr) return std::nullopt;
  if (former != nullptr) {
    AddFormerNode(*former, records);
  } else {
    const state::NodeIndex* index = cluster_.FindNode(pod.node_name);
    if (index != nullptr && index->node != nullptr) Keep(CopyOf(*index->node), records);
    AddSlices(pod, records);
  }
  for (const auto& entry : cluster_.facts().classes) Keep(CopyOf(*entry.second), records);
  Keep(CopyOf(BeforeItsEnd(pod)), records);
  return ClusterWith(records);
}

}  // namespace xpuview::view
