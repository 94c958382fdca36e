#include "state/store.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/text.h"
#include "metrics/exporters.h"
#include "model/machine_marks.h"
#include "scheme/scheme.h"
#include "state/owners.h"

namespace xpuview::state {
namespace {

using Records = std::map<std::string, SharedRecord>;

// Versions of one kind are decimal numbers of any length. They only break ties between copies.
bool IsOlder(const std::string& first, const std::string& second) {
  return first.size() != second.size() ? first.size() < second.size() : first < second;
}

bool IsOlder(const Record& a, const Record& b) {
  return IsOlder(MetaOf(a).version, MetaOf(b).version);
}

// Of a pod, its volume claim or its queue, or of an owner that could not make it.
bool TellsOfSetback(const Event& event) {
  const std::string& reason = event.reason;
  const bool is_failure = reason.starts_with("Failed") || reason.ends_with("Failed");
  if (event.subject_kind == "Pod") return is_failure || reason == "Pulling";
  // Volcano's warnings only repeat the PodGroup's condition.
  if (event.subject_kind == "PodGroup") return reason == "Unschedulable" && event.type == "Normal";
  return is_failure &&
         (event.subject_kind == "PersistentVolumeClaim" || Contains(reason, "Create"));
}

}  // namespace

class Store::Partition final : public kube::Sink {
 public:
  Partition(Store& store, SetKind kind) : store_(store), kind_(kind) {}

  const Records& records() const { return records_; }

  void BeginSync() override { staged_.emplace(); }

  void Upsert(Record record) override {
    if (!Wants(record)) return Remove(std::move(record), /*deleted=*/false);
    if (auto* map = std::get_if<ConfigMap>(&record); map != nullptr && !DefinesGroups(*map)) {
      *map = scheme::WithoutUnreadData(std::move(*map));
    }
    std::string key = RecordKey(record);
    SharedRecord shared = Keep(key, std::move(record));
    if (staged_) {
      if (const auto gone = dropped_.find(key);
          gone != dropped_.end() && IsOlder(MetaOf(*shared).version, gone->second)) {
        return;
      }
      SharedRecord& slot = (*staged_)[std::move(key)];
      if (!slot || !IsOlder(*shared, *slot)) slot = std::move(shared);
      return;
    }
    const std::lock_guard lock(store_.mutex_);
    Note({.record = shared, .before = std::exchange(records_[key], shared)});
  }

  void Erase(Record last_seen) override { Remove(std::move(last_seen), /*deleted=*/true); }

  void CommitSync() override {
    if (!staged_) return;
    const std::lock_guard lock(store_.mutex_);
    if (std::exchange(synced_, true)) {
      NoteDifferences(*staged_);
    } else {
      store_.has_new_set_ = true;
      store_.changed_.notify_all();
    }
    records_ = std::move(*staged_);
    staged_.reset();
    dropped_ = {};
  }

  bool WantsAnnotation(std::string_view key) const override {
    return scheme::ReadsAnnotation(key) || machine_mark::IsOne(key) ||
           (store_.needs_.jobs && key == kJobRequestAnnotation) ||
           (store_.needs_.usage && key == kStandbyMark) ||
           (store_.needs_.group_use != Needs::GroupUse::kNone && key == kPoolAnnotation) ||
           (store_.needs_.scheduling &&
            (scheme::BearsOnPlacing(key) || key == kExclusiveTopologyAnnotation)) ||
           (store_.needs_.serving && key == kWebhookMark) ||
           ((store_.needs_.jobs || store_.needs_.demand) && IsQueueAnnotation(key));
  }

  bool WantsAttribute(std::string_view name) const override { return scheme::ReadsAttribute(name); }

  bool WantsPlainPods() const override { return store_.needs_.every_pod; }

  bool WantsImages() const override { return store_.needs_.images; }

  bool WantsScheduling() const override { return store_.needs_.scheduling; }

  bool Wants(const Record& record) const override {
    if (const auto* pod = std::get_if<Pod>(&record)) return WantsPod(*pod);
    if (const auto* map = std::get_if<ConfigMap>(&record)) {
      return !scheme::TopologyNodeOf(*map).empty() || !scheme::DeviceInfoNodeOf(*map).empty() ||
             DefinesGroups(*map);
    }
    if (KindOf(record) == Kind::kWorkload) return store_.needs_.jobs || store_.needs_.demand;
    if (const auto* event = std::get_if<Event>(&record)) {
      return event->subject_kind == "Node" ? store_.needs_.events
                                           : store_.needs_.setbacks && TellsOfSetback(*event);
    }
    return store_.needs_.scheduling || !IsOfScheduling(KindOf(record));
  }

 private:
  // A second list mostly repeats the first, and must not double the memory. Only the feeding thread
  // changes the current set, so it may read that without the lock.
  SharedRecord Keep(const std::string& key, Record record) {
    if (const auto known = staged_ ? records_.find(key) : records_.end();
        known != records_.end() && *known->second == record) {
      return known->second;
    }
    if (auto* pod = std::get_if<Pod>(&record)) {
      labels_.Share(pod->meta.labels);
      owners_.Share(pod->owner);
      summaries_.Share(pod->summary);
      if (!pod->scheduling.IsDefault()) schedulings_.Share(pod->scheduling);
      resources_.Share(pod->requests);
      resources_.Share(pod->limits);
      for (Container& container : pod->containers) resources_.Share(container.extended);
    } else if (auto* node = std::get_if<Node>(&record)) {
      resources_.Share(node->capacity);
      resources_.Share(node->allocatable);
    }
    return std::make_shared<const Record>(std::move(record));
  }

  bool DefinesGroups(const ConfigMap& map) const {
    const Needs& needs = store_.needs_;
    return needs.group_use != Needs::GroupUse::kNone && needs.catalog.groups.IsItsMap(map.meta);
  }

  bool WantsPod(const Pod& pod) const {
    const Needs& needs = store_.needs_;
    if (pod.meta.unreadable || scheme::MayBeAcceleratorPod(pod)) return true;
    // Its name may be all that tells which node some readings are of.
    if (needs.usage && kind_ == SetKind::kSaved && metrics::FindPodMark(pod.meta.labels)) {
      return true;
    }
    if (!needs.every_pod) return false;
    return needs.subject == Needs::Subject::kPods || needs.demand ||
           needs.AdmitsName(pod.node_name);
  }

  void Remove(Record record, bool deleted) {
    const std::string key = RecordKey(record);
    if (staged_) {
      const auto found = staged_->find(key);
      if (found != staged_->end() && !IsOlder(record, *found->second)) staged_->erase(found);
      if (kind_ == SetKind::kSaved && KindOf(record) == Kind::kPod) {
        std::string& version = dropped_[key];
        if (IsOlder(version, MetaOf(record).version)) version = MetaOf(record).version;
      }
      return;
    }
    const std::lock_guard lock(store_.mutex_);
    if (const auto gone = records_.extract(key)) {
      Note({.record = std::make_shared<const Record>(std::move(record)),
            .deleted = deleted || store_.needs_.serving,
            .before = gone.mapped()});
    }
  }

  // What happened while the watch was away.
  void NoteDifferences(const Records& listed) {
    for (const auto& [key, record] : records_) {
      const auto now = listed.find(key);
      if (now == listed.end() || MetaOf(*now->second).uid != MetaOf(*record).uid) {
        Note({record, /*deleted=*/true, /*missed=*/true, record});
      }
    }
    for (const auto& [key, record] : listed) {
      const auto before = records_.find(key);
      if (before != records_.end() && before->second == record) continue;
      Note({record, /*deleted=*/false, /*missed=*/true,
            before != records_.end() ? before->second : nullptr});
    }
  }

  void Note(Change change) {
    const Needs& needs = store_.needs_;
    const bool is_subject =
        needs.subject == Needs::Subject::kPods && KindOf(*change.record) == Kind::kPod;
    if (kind_ == SetKind::kBackground || !(is_subject || needs.serving)) return;
    change.at = Now();
    store_.changes_.push_back(std::move(change));
    store_.changed_.notify_all();
  }

  Store& store_;
  SetKind kind_;
  Records records_;
  std::optional<Records> staged_;  // Only the feeding thread touches it.
  // The versions of the pods that this sync has left out, which outrank older copies.
  std::unordered_map<std::string, std::string> dropped_;
  RecentValues<StringMap> labels_;
  RecentValues<Shared<Owner>> owners_;
  RecentValues<Shared<PodSummary>> summaries_;
  RecentValues<Shared<Scheduling>> schedulings_;
  RecentValues<Resources, SpeltAlike> resources_;
  bool synced_ = false;
};

Store::Store(Needs needs) : needs_(std::move(needs)) {}
Store::~Store() = default;

kube::Sink& Store::AddSink(SetKind kind) {
  const std::lock_guard lock(mutex_);
  return *partitions_.emplace_back(std::make_unique<Partition>(*this, kind));
}

Store::Contents Store::Take(bool if_needed) {
  const std::lock_guard lock(mutex_);
  Contents contents{.changes = std::exchange(changes_, {}),
                    .is_whole = std::exchange(has_new_set_, false) || !if_needed};
  if (!contents.is_whole) return contents;
  using Entry = const Records::value_type*;
  std::vector<Entry> entries;
  for (const auto& partition : partitions_) {
    const auto merged = static_cast<std::ptrdiff_t>(entries.size());
    for (const auto& entry : partition->records()) entries.push_back(&entry);
    // A pod that is being bound can be in two sets at once. Its newer copy goes first.
    std::inplace_merge(
        entries.begin(), entries.begin() + merged, entries.end(), [](Entry a, Entry b) {
          return a->first != b->first ? a->first < b->first : IsOlder(*b->second, *a->second);
        });
  }
  contents.records.reserve(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i == 0 || entries[i - 1]->first != entries[i]->first) {
      contents.records.push_back(entries[i]->second);
    }
  }
  return contents;
}

void Store::AwaitChange(Milliseconds timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::milliseconds(timeout),
                    [&] { return !changes_.empty() || has_new_set_; });
}

}  // namespace xpuview::state
