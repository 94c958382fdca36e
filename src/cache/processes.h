// What the host's processes have of the cache. All of it comes from the texts of /proc, because a
// look at an open file itself would hang if its mount is dead.
#pragma once

#include <map>

#include "cache/roots.h"
#include "host/process.h"

namespace xpuview::cache {

// A mount that overlaps the cache.
struct SeenMount {
  host::MountEntry entry;  // Its path is spelt as in the links of /proc.
  bool is_copied = false;  // Its namespace is a copy of the host's or ours, which has it too.
};

// The mounts of one namespace, from one root folder.
struct MountView {
  std::string space;
  std::vector<SeenMount> mounts;
  bool has_hosts_root = false;  // Mounted in it, as in a monitor's or a snap's.
  int read_in_look = 0;
  int needed_in_look = 0;
};

struct Process {
  std::string name;
  std::string started;  // In the kernel's ticks.
  host::Cgroup cgroup;
  MountView* view = nullptr;
  std::vector<std::string> opened;  // The paths of datasets.
  std::vector<std::string> mapped;
  std::vector<std::string> named;  // By a descriptor that cannot read.
  std::string trouble;

  // What tells whether it need be looked at again.
  std::optional<std::int64_t> nanoseconds_run;
  std::string mapped_bytes;
  bool is_of_kernel = false;
};

// Not thread-safe.
class Processes {
 public:
  explicit Processes(const Roots& roots);

  // Unless it is thorough, it passes over most that have not run since the last look.
  void Look(bool is_thorough);

  const std::map<std::int64_t, Process>& all() const { return all_; }
  // Why some may be missing, or have more than is said. Else empty.
  const std::string& doubt() const { return doubt_; }
  // Whether they are the kernel's own, and no copy.
  bool is_live() const { return is_live_; }
  // Null if it is not among them.
  const Process* own() const;

 private:
  struct Task {
    Process* process;
    std::string folder;
    bool reads_maps;
  };

  // Absent if there is nothing more to do for it.
  std::optional<Task> Identify(std::int64_t pid, Process& process, bool is_due);
  Status ReadView(const std::string& folder, Process& process, bool is_due);
  Status ReadFiles(const Task& task) const;
  Status ReadDescriptors(const Task& task) const;
  Status ReadMaps(const Task& task) const;
  // `is_on` says whether the file is on a mount that its path would fit.
  void AddDatasetOf(std::string_view path,
                    FunctionRef<bool(const MountView&, const SeenMount&)> is_on,
                    std::vector<std::string>& datasets) const;

  const Roots& roots_;
  std::string proc_;
  bool is_live_ = false;
  bool is_thorough_ = false;
  bool shares_pids_ = false;
  std::optional<std::int64_t> own_pid_;
  int looks_ = 0;
  int layout_changes_ = -1;
  int mount_changes_ = -1;
  std::map<std::int64_t, Process> all_;
  std::map<std::string, MountView> views_;
  std::vector<std::pair<const MountView*, const SeenMount*>> mounts_;  // Of all the views.
  std::string doubt_;
};

}  // namespace xpuview::cache
