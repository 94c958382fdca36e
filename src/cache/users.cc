#include "cache/users.h"

#include <algorithm>

#include "base/display.h"
#include "base/text.h"

namespace xpuview::cache {
namespace {

// FNV-1a, cut to what any reader of JSON holds.
std::int64_t UserKey(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return static_cast<std::int64_t>((hash ^ hash >> 48) & 0xffffffffffff);
}

Use UseBy(const NamedPod& pod, std::string_view container_id) {
  constexpr std::size_t kShortId = 12;
  if (!pod.name.empty()) return {UserKey(pod.uid.empty() ? pod.Key() : pod.uid), pod.Key()};
  if (!pod.uid.empty()) return {UserKey(pod.uid), "pod " + pod.uid};
  return {UserKey(container_id), fmt::format("container {}", container_id.substr(0, kShortId))};
}

// From .../pods/UID/volumes/KIND/NAME. Empty for any other path.
std::string_view PodWithVolumeAt(std::string_view path) {
  const std::size_t end = path.find("/volumes/kubernetes.io~");
  if (end == std::string_view::npos) return {};
  path = path.substr(0, end);
  return host::FolderOf(path).ends_with("/pods") ? path.substr(path.rfind('/') + 1) : "";
}

}  // namespace

bool IsIgnored(const std::vector<std::string>& patterns, std::string_view pod) {
  return std::any_of(patterns.begin(), patterns.end(), [&](const std::string& pattern) {
    return pod.starts_with(Contains(pattern, "/") ? pattern : pattern + '/');
  });
}

Users::Users(const CacheOptions& options, const Roots& roots)
    : options_(options),
      roots_(roots),
      processes_(roots),
      boot_(host::ReadValue(host::Under(roots.host_root(), "/proc/sys/kernel/random/boot_id"))) {}

void Users::LookAtVolumes() {
  const std::pair changes(roots_.layout_changes(), roots_.mount_changes());
  if (std::exchange(volumes_as_of_, changes) == changes) return;
  volumes_.clear();
  for (const host::MountEntry& mount : roots_.host_mounts().mounts()) {
    const std::string_view pod = PodWithVolumeAt(mount.path);
    if (!pod.empty()) roots_.AddOverlapping(PlaceOf(mount, mount.path), volumes_[std::string(pod)]);
  }
}

bool Users::LookAtContainers(bool is_thorough) {
  LookAtVolumes();
  if (!options_.containers) return false;
  Result<std::vector<host::Container>> listed = options_.containers();
  // A runtime takes its socket away while it restarts.
  const bool is_absent = !listed && listed.error().kind == ErrorKind::kNotFound && !has_runtime_;
  has_runtime_ = !is_absent;
  runtime_trouble_ = listed || is_absent ? "" : listed.error().message;
  if (!listed) return false;
  containers_ = std::move(*listed);
  const bool any_gone =
      std::count_if(containers_.begin(), containers_.end(), [&](const host::Container& container) {
        return mounted_.contains(container.id);
      }) < std::ssize(mounted_);
  auto before = std::exchange(mounted_, {});
  if (std::exchange(layout_changes_, roots_.layout_changes()) != roots_.layout_changes()) {
    before.clear();
  }
  // One that was new last time may have had a mount that was newer than the table.
  const std::set<std::string> were_new = std::exchange(new_containers_, {});
  for (const host::Container& container : containers_) {
    // What a link led to when the container began stays mounted, wherever it leads now.
    const bool is_known = mounted_.insert(before.extract(container.id)).inserted;
    if (!is_known) new_containers_.insert(container.id);
    if (is_known && !is_thorough && !were_new.contains(container.id)) continue;
    std::vector<std::string>& paths = mounted_[container.id];
    for (const std::string& mount : container.mounts) roots_.AddMountedBy(mount, paths);
  }
  return any_gone;
}

// In a cgroup namespace of its own, only the files that the kubelet mounts into it tell.
std::string Users::OwnPod() const {
  if (const Process* own = processes_.own()) {
    std::string uid = host::PodOf(own->cgroup, containers_).uid;
    if (!uid.empty()) return uid;
  }
  for (const host::MountEntry& mount : roots_.own_mounts().mounts()) {
    std::string_view folder = mount.root;
    if (mount.path == "/etc/hosts" && ConsumeSuffix(folder, "/etc-hosts")) {
      return std::string(folder.substr(folder.rfind('/') + 1));
    }
  }
  return {};
}

std::optional<std::string> Users::OwnPodName() const {
  const NamedPod pod = host::PodOf({.pod_uid = OwnPod()}, containers_);
  return pod.name.empty() ? std::nullopt : std::optional(pod.Key());
}

bool Users::CountsMountsOf(const NamedPod& pod, std::string_view own_pod) const {
  return (own_pod.empty() || pod.uid != own_pod) && !IsIgnored(options_.ignored_pods, pod.Key());
}

bool Users::MissesContainers() const {
  if (!processes_.is_live()) return false;
  const std::string own_pod = OwnPod();
  std::set<std::string_view> running;
  for (const host::Container& container : containers_) {
    if (!container.is_running || (!own_pod.empty() && container.pod.uid == own_pod)) continue;
    running.insert({container.id, container.pod.uid});
  }
  running.erase("");
  return !running.empty() &&
         std::none_of(processes_.all().begin(), processes_.all().end(), [&](const auto& process) {
           const host::Cgroup& cgroup = process.second.cgroup;
           return running.contains(cgroup.container_id) || running.contains(cgroup.pod_uid);
         });
}

std::string Users::UntracedMount() const {
  if (processes_.is_live()) return {};
  for (const host::Container& container : containers_) {
    if (!container.is_running && !container.pod_is_live) continue;
    for (const std::string& path : container.mounts) {
      const bool is_bound =
          Contains(path, "/volume-subpaths/") || Contains(path, "/kubernetes.io~local-volume/");
      const host::MountEntry* mount = roots_.host_mounts().Holding(path);
      if (is_bound && (mount == nullptr || mount->path != path)) return container.pod.Key();
    }
  }
  return {};
}

std::vector<std::string> Users::MountedIn(const MountView& view, bool is_pod) const {
  std::vector<std::string> paths;
  const Process* own = processes_.own();
  // One that is no pod cannot be ignored by name, so its view of the whole host is.
  if ((own != nullptr && own->view == &view) || (!is_pod && view.has_hosts_root)) return paths;
  for (const SeenMount& mount : view.mounts) {
    // A storage driver sees the volumes of all pods.
    if (mount.is_copied || host::IsPodVolume(mount.entry.path)) continue;
    roots_.AddOverlapping(PlaceOf(mount.entry, mount.entry.path), paths);
  }
  return paths;
}

void Users::AddProcess(std::int64_t pid, const Process& process, const std::string& own_pod,
                       Usage& usage) const {
  const std::int64_t alone = UserKey(fmt::format("{} {} {}", boot_, pid, process.started));
  usage.users.insert(alone);
  // The host may itself be a container, and then all its processes are in that.
  const auto found = processes_.all().find(1);
  const Process* first = found != processes_.all().end() ? &found->second : nullptr;
  const bool is_contained =
      process.cgroup != host::Cgroup() && (first == nullptr || first->cgroup != process.cgroup);
  if (is_contained) {
    usage.users.insert({UserKey(process.cgroup.pod_uid), UserKey(process.cgroup.container_id)});
  }
  // Not every kind of container shows in the cgroup's name.
  const bool has_mounts = process.view != nullptr && !process.view->mounts.empty() &&
                          (is_contained || (first != nullptr && first->view != nullptr &&
                                            first->view->space != process.view->space));
  if (process.opened.empty() && process.mapped.empty() && process.named.empty() && !has_mounts) {
    return;
  }

  const NamedPod pod = is_contained ? host::PodOf(process.cgroup, containers_) : NamedPod();
  if (!pod.name.empty() && !own_pod.empty() && pod.uid == own_pod) return;
  Use use = is_contained ? UseBy(pod, process.cgroup.container_id)
                         : Use{alone, fmt::format("process {} ({})", Printable(process.name), pid)};
  use.is_counted = !is_contained || !pod.name.empty() || runtime_trouble_.empty();
  if (has_mounts && CountsMountsOf(pod, own_pod)) {
    use.paths = MountedIn(*process.view, !pod.uid.empty());
  }
  if (!is_contained && !use.paths.empty()) {
    use.user = UserKey(fmt::format("{} {}", boot_, process.view->space));
    usage.users.insert(use.user);
  }
  for (const auto* files : {&process.opened, &process.mapped}) {
    for (const std::string& path : *files) AddUnique(use.paths, path);
  }
  // As the kubelet does while it mounts a subPath. The pod is the user, and counts by itself.
  if (!process.named.empty()) {
    usage.uses.push_back({use.user, use.name, process.named, false, /*is_counted=*/false});
  }
  if (!use.paths.empty()) usage.uses.push_back(std::move(use));
}

Usage Users::Tell() const {
  Usage usage{.doubt = processes_.doubt()};
  if (usage.doubt.empty() && !runtime_trouble_.empty()) {
    usage.doubt = "the container runtime fails: " + runtime_trouble_;
  } else if (usage.doubt.empty() && MissesContainers()) {
    usage.doubt = "the processes of the running pods cannot be seen: the agent needs hostPID";
  } else if (const std::string pod = UntracedMount(); usage.doubt.empty() && !pod.empty()) {
    usage.doubt = fmt::format("the copy of /proc does not show what pod {} has mounted", pod);
  }
  const std::string own_pod = OwnPod();
  for (const host::Container& container : containers_) {
    Use use = UseBy(container.pod, container.id);
    usage.users.insert(use.user);
    use.paths = mounted_.at(container.id);
    if (use.paths.empty() || !runtime_trouble_.empty() || !CountsMountsOf(container.pod, own_pod)) {
      continue;
    }
    use.is_over = !container.is_running && !container.pod_is_live;
    usage.uses.push_back(std::move(use));
  }
  for (const auto& [uid, paths] : volumes_) {
    usage.users.insert(UserKey(uid));
    if (paths.empty()) continue;
    const NamedPod pod = host::PodOf({.pod_uid = uid}, containers_);
    if (!CountsMountsOf(pod, own_pod)) continue;
    usage.uses.push_back(UseBy(pod, ""));
    usage.uses.back().paths = paths;
  }
  for (const auto& [pid, process] : processes_.all()) {
    if (&process != processes_.own()) AddProcess(pid, process, own_pod, usage);
  }
  return usage;
}

}  // namespace xpuview::cache
