#include "view/departed.h"

#include "view/facts.h"

namespace xpuview::view {

Departed::Departed(const std::vector<state::Change>& changes, const state::Cluster& cluster)
    : cluster_(cluster) {
  for (const state::Change& change : changes) {
    if (!change.deleted || change.missed || !change.record) continue;
    if (const auto* owner = std::get_if<Workload>(change.record.get())) {
      if (!owner->meta.uid.empty()) owners_[owner->meta.uid] = &change;
    } else if (const auto* node = std::get_if<Node>(change.record.get())) {
      nodes_[node->meta.name] = &change;
    }
  }
}

std::optional<ledger::JobFact> Departed::JobOf(const Pod& pod) const {
  if (owners_.empty()) return std::nullopt;
  std::map<std::string, state::SharedRecord> chain;  // By key.
  bool has_departed = false;
  for (const Owner* next = &*pod.owner; !next->name.empty();) {
    const auto gone = owners_.find(next->uid);
    const Workload* owner = gone != owners_.end()
                                ? &std::get<Workload>(*gone->second->record)
                                : cluster_.FindOwner(pod.meta.namespace_name, *next);
    if (owner == nullptr) break;
    const auto record = std::make_shared<const Record>(*owner);
    if (!chain.emplace(state::RecordKey(*record), record).second) break;
    has_departed |= gone != owners_.end();
    next = &owner->owner;
  }
  if (!has_departed) return std::nullopt;
  std::vector<state::SharedRecord> records;
  records.reserve(chain.size());
  for (const auto& entry : chain) records.push_back(entry.second);
  ledger::JobFact job = FactOfPod(pod, state::Cluster(records, cluster_.provenance())).job;
  const auto gone = owners_.find(job.owner.uid);
  if (gone != owners_.end() && job.state && !ledger::IsFinal(*job.state)) {
    job.state = ledger::State::kCancelled;
    job.ended = gone->second->at;
  }
  return job;
}

std::optional<state::Cluster> Departed::ClusterOf(const std::string& node) const {
  const auto gone = nodes_.find(node);
  const state::NodeIndex* present = cluster_.FindNode(node);
  if (gone == nodes_.end() || (present != nullptr && present->node != nullptr)) return std::nullopt;
  return state::Cluster({gone->second->record}, cluster_.provenance(), cluster_.facts().catalog);
}

}  // namespace xpuview::view
