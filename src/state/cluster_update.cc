// One cluster from the one before, at the cost of what has changed.
#include <algorithm>

#include "scheme/scheme.h"
#include "state/indexer.h"

namespace xpuview::state {
namespace {

template <typename Object>
const Object* As(const SharedRecord& record) {
  return record ? std::get_if<Object>(record.get()) : nullptr;
}

// `key` is that of both, and either may be null.
template <typename Object>
void Replace(std::vector<const Object*>& objects, std::string_view key, const Object* before,
             const Object* after) {
  const auto at = PlaceOfKey(objects, key);
  if (before != nullptr && after != nullptr) {
    *at = after;
  } else if (before != nullptr) {
    objects.erase(at);
  } else if (after != nullptr) {
    objects.insert(at, after);
  }
}

template <typename List, typename Same>
bool AreAlike(const List& a, const List& b, const Same& same) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), same);
}

bool HaveSameDevices(const NodeIndex& a, const NodeIndex& b) {
  return AreAlike(a.device_pools, b.device_pools,
                  [](const auto* x, const auto* y) { return x->slices == y->slices; }) &&
         AreAlike(a.devices, b.devices,
                  [](const auto& x, const auto& y) { return x.device == y.device; }) &&
         AreAlike(a.claimed, b.claimed, [](const auto& x, const auto& y) {
           return x.claim == y.claim && x.allocation == y.allocation &&
                  AreAlike(x.users, y.users, [](const auto& one, const auto& other) {
                    return one.pod == other.pod && one.name == other.name;
                  });
         });
}

// Records are immutable, and both clusters keep theirs alive, so addresses tell.
bool HaveSameInputs(const NodeIndex& a, const scheme::ClusterFacts& of_a, const NodeIndex& b,
                    const scheme::ClusterFacts& of_b) {
  const auto has_same_claims = [&](const Pod* pod) {
    return std::all_of(pod->claims.begin(), pod->claims.end(), [&](const PodClaim& claim) {
      return of_a.FindClaim(*pod, claim) == of_b.FindClaim(*pod, claim) &&
             of_a.claims.empty() == of_b.claims.empty();
    });
  };
  return a.node == b.node && a.pods == b.pods && a.topology == b.topology &&
         a.device_info == b.device_info && a.inventory == b.inventory && HaveSameDevices(a, b) &&
         std::all_of(a.pods.begin(), a.pods.end(), has_same_claims);
}

bool AreSameForAll(const scheme::ClusterFacts& a, const scheme::ClusterFacts& b) {
  return a.taint_rules == b.taint_rules && a.classes == b.classes &&
         a.slices_listed == b.slices_listed && a.claims_listed == b.claims_listed;
}

}  // namespace

// Changes a copy of an index in place, for as long as no change bears on DRA's part of it.
class Cluster::Patcher {
 public:
  explicit Patcher(Index& index) : index_(index) {}

  // False if that takes indexing anew.
  bool Apply(const std::string& key, const SharedRecord& before, const SharedRecord& after) {
    const Record& either = before ? *before : *after;
    const std::string_view name = std::string_view(key).substr(1);
    switch (KindOf(either)) {
      case Kind::kNode:
        Edit(name).node = As<Node>(after);
        // Whether an unreadable claim is on a node depends on which nodes there are.
        return (before && after) || index_.devices->facts.claims.empty();
      case Kind::kPod:
        return ApplyPod(name, As<Pod>(before), As<Pod>(after));
      case Kind::kEvent:
        Move(&NodeIndex::events, name, As<Event>(before), As<Event>(after), NodeOfEvent);
        return true;
      case Kind::kWorkload:
        Replace(index_.workloads, name, As<Workload>(before), As<Workload>(after));
        return true;
      case Kind::kInventory:
        if (before && after) Edit(MetaOf(either).name).inventory = As<Inventory>(after);
        return before && after;
      case Kind::kConfigMap:
        return before && after && ApplyConfigMap(*As<ConfigMap>(before), *As<ConfigMap>(after));
      case Kind::kQuota:
      case Kind::kLimitRange:
      case Kind::kRuntimeClass:
      case Kind::kVolumeClaim:
      case Kind::kVolume:
      case Kind::kStorageClass:
      case Kind::kClaimTemplate:
        return true;
      case Kind::kResourceSlice:
      case Kind::kResourceClaim:
      case Kind::kDeviceClass:
      case Kind::kDeviceTaintRule:
        break;
    }
    return false;
  }

  void Finish() {
    for (auto& [name, node] : edited_) {
      auto at = PlaceOfNode(index_.nodes, name);
      if (at != index_.nodes.end() && (*at)->name == name) at = index_.nodes.erase(at);
      if (node->node == nullptr && node->pods.empty() && node->events.empty() &&
          node->topology == nullptr && node->device_info == nullptr && node->inventory == nullptr &&
          node->device_pools.empty() && node->claimed.empty()) {
        continue;
      }
      node->account =
          std::make_shared<const Account>(scheme::AccountFor(*node, index_.devices->facts));
      index_.nodes.insert(at, node);
    }
  }

 private:
  NodeIndex& Edit(std::string_view name) {
    std::shared_ptr<NodeIndex>& node = edited_[std::string(name)];
    if (!node) {
      const auto at = PlaceOfNode(index_.nodes, name);
      const bool exists = at != index_.nodes.end() && (*at)->name == name;
      node = exists ? std::make_shared<NodeIndex>(**at) : NewNodeIndex(name);
    }
    return *node;
  }

  template <typename Object, typename List, typename NodeOf>
  void Move(List list, std::string_view key, const Object* before, const Object* after,
            const NodeOf& node_of) {
    if (before != nullptr && !node_of(*before).empty()) {
      Replace<Object>(Edit(node_of(*before)).*list, key, before, nullptr);
    }
    if (after != nullptr && !node_of(*after).empty()) {
      Replace<Object>(Edit(node_of(*after)).*list, key, nullptr, after);
    }
  }

  bool ApplyPod(std::string_view key, const Pod* before, const Pod* after) {
    const auto has_claims = [](const Pod* pod) { return pod != nullptr && !pod->claims.empty(); };
    if (has_claims(before) || has_claims(after) ||
        index_.devices->users.contains(std::string(key))) {
      return false;
    }
    Replace(index_.pods, key, before, after);
    Move(&NodeIndex::pods, key, before, after, scheme::NodeOf);
    return true;
  }

  bool ApplyConfigMap(const ConfigMap& before, const ConfigMap& after) {
    for (const auto& [node_of, member] : {std::pair(&scheme::TopologyNodeOf, &NodeIndex::topology),
                                          {&scheme::DeviceInfoNodeOf, &NodeIndex::device_info}}) {
      if (node_of(before) != node_of(after)) return false;
      if (node_of(before).empty()) continue;
      const ConfigMap*& current = Edit(node_of(before)).*member;
      if (current == &before) current = &after;
    }
    return true;
  }

  Index& index_;
  std::map<std::string, std::shared_ptr<NodeIndex>> edited_;
};

Cluster Cluster::WithAccounts(const Cluster* earlier) const {
  if (earlier != nullptr && !AreSameForAll(facts(), earlier->facts())) earlier = nullptr;
  const auto index = std::make_shared<Index>(*index_);
  const auto settle = [&](SharedNode& node, const NodeIndex* before) {
    auto settled = std::make_shared<NodeIndex>(*node);
    settled->account = before != nullptr && before->account &&
                               HaveSameInputs(*node, facts(), *before, earlier->facts())
                           ? before->account
                           : std::make_shared<const Account>(scheme::AccountFor(*node, facts()));
    node = std::move(settled);
  };
  for (SharedNode& node : index->nodes) {
    settle(node, earlier != nullptr ? earlier->FindNode(node->name) : nullptr);
  }
  settle(index->unattached, earlier != nullptr ? &earlier->unattached() : nullptr);
  Cluster cluster = *this;
  cluster.index_ = index;
  return cluster;
}

Cluster Cluster::After(const std::vector<Change>& changes, Provenance provenance) const {
  // Each insertion moves part of a list, so past this it is quicker to start again.
  constexpr std::size_t kMostPatches = 4000;
  Cluster next = *this;
  bool is_patched = changes.size() <= kMostPatches && provenance.coverage == index_->coverage;
  if (!changes.empty()) {
    const auto index = std::make_shared<Index>(*index_);
    Patcher patcher(*index);
    for (const Change& change : changes) {
      const std::string key = RecordKey(*change.record);
      const SharedRecord before = index->records.Find(key);
      const SharedRecord after = change.deleted ? nullptr : change.record;
      if (before == after) continue;
      index->records.Put(key, after);
      is_patched = is_patched && patcher.Apply(key, before, after);
    }
    if (is_patched) patcher.Finish();
    next.index_ = index;
  }
  if (!is_patched) {
    return Cluster(next.records(), std::move(provenance), facts().catalog).WithAccounts(this);
  }
  next.SetProvenance(std::move(provenance));
  return next;
}

std::vector<std::string> Cluster::NodesChangedSince(const Cluster& earlier) const {
  std::vector<std::string> names;
  if (index_ == earlier.index_) return names;
  if (unattached().account != earlier.unattached().account) names.emplace_back();
  auto old = earlier.nodes().begin();
  const auto end = earlier.nodes().end();
  for (const SharedNode& node : nodes()) {
    for (; old != end && *old != node && (*old)->name < node->name; ++old) {
      names.emplace_back((*old)->name);
    }
    const bool existed = old != end && (*old == node || (*old)->name == node->name);
    if (!existed || (*old != node && (*old)->account != node->account)) {
      names.emplace_back(node->name);
    }
    if (existed) ++old;
  }
  for (; old != end; ++old) names.emplace_back((*old)->name);
  return names;
}

std::vector<std::string> Cluster::NodesMissingOtherwiseThan(const Cluster& earlier) const {
  std::set<std::string> names;
  for (const MissingByNode* missing : {missing_.get(), earlier.missing_.get()}) {
    if (missing == nullptr || missing_ == earlier.missing_) continue;
    for (const auto& entry : *missing) {
      const auto now = MissingOn(entry.first);
      const auto then = earlier.MissingOn(entry.first);
      if (!std::equal(now.begin(), now.end(), then.begin(), then.end())) names.insert(entry.first);
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace xpuview::state
