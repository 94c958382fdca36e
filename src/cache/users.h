// Who uses which datasets: the runtime's word and that of /proc, put together.
#pragma once

#include <set>

#include "cache/cache.h"
#include "cache/processes.h"

namespace xpuview::cache {

struct Use {
  std::int64_t user = 0;  // The same for a pod or a process as long as it lasts. It is stored.
  std::string name;
  std::vector<std::string> paths;  // Of datasets, or of folders above them.
  bool is_over = false;            // Its pod has ended.
  bool is_counted = true;          // Not if `user` may yet turn out to be another, or cannot read.
};

struct Usage {
  std::vector<Use> uses;
  std::set<std::int64_t> users;  // All that there are, whether or not they use anything.
  std::string doubt;             // Why there may be more uses. Else empty.
};

// Whether one of the patterns of CacheOptions::ignored_pods fits `namespace/name`.
bool IsIgnored(const std::vector<std::string>& patterns, std::string_view pod);

// Not thread-safe.
class Users {
 public:
  Users(const CacheOptions& options, const Roots& roots);

  // In this order, so that the pod of each process is known.
  void LookAtProcesses(bool is_thorough) { processes_.Look(is_thorough); }
  // Says whether one has gone, whose processes are then of no known pod until the next look.
  bool LookAtContainers(bool is_thorough);

  // Whether the runtime has a running container, not our own, and the kernel's /proc shows none.
  bool MissesContainers() const;
  // Without a look, from the last ones.
  Usage Tell() const;
  // As `namespace/name`. Absent if the runtime does not list it.
  std::optional<std::string> OwnPodName() const;

 private:
  void LookAtVolumes();
  std::string OwnPod() const;
  // A live pod for which the kubelet has bound a folder that a copy of /proc does not show.
  std::string UntracedMount() const;
  bool CountsMountsOf(const NamedPod& pod, std::string_view own_pod) const;
  // The datasets that a container uses by having them mounted.
  std::vector<std::string> MountedIn(const MountView& view, bool is_pod) const;
  void AddProcess(std::int64_t pid, const Process& process, const std::string& own_pod,
                  Usage& usage) const;

  const CacheOptions& options_;
  const Roots& roots_;
  Processes processes_;
  std::string boot_;
  std::vector<host::Container> containers_;                  // The last list that the runtime gave.
  std::map<std::string, std::vector<std::string>> mounted_;  // By container.
  std::set<std::string> new_containers_;
  int layout_changes_ = -1;
  // By pod. The kubelet mounts them before it pulls an image, and so before any container.
  std::map<std::string, std::vector<std::string>> volumes_;
  std::pair<int, int> volumes_as_of_{-1, -1};
  bool has_runtime_ = false;
  std::string runtime_trouble_;
};

}  // namespace xpuview::cache
