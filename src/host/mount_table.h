// The kernel's lists of mounts. Reading one touches no file system, so a dead one cannot hang it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "host/files.h"

namespace xpuview::host {

struct MountEntry {
  std::int64_t id = -1;  // The older `mounts` has no IDs, device or root.
  std::int64_t parent = -1;
  std::string device;  // MAJOR:MINOR
  std::string root;    // The folder of the file system that is mounted.
  std::string path;
  std::string type;
  std::string source;
  bool read_only = false;
  std::string server;  // Of NFS: its address and port, which several devices may stand for.

  // What `root` is a folder of. Empty if that is unknown.
  std::string FileSystem() const { return server.empty() ? device : "nfs@" + server; }
  bool operator==(const MountEntry&) const = default;
};

// A line of `mountinfo` or of `mounts`.
std::optional<MountEntry> ParseMount(std::string_view line);
Status ForEachMount(const std::string& file, FunctionRef<void(MountEntry)> visit);
// Those that no other is mounted over, by path.
std::vector<MountEntry> VisibleMounts(std::vector<MountEntry> mounts);

// Whether it is served by another machine or by a process, and so may never answer.
bool IsRemote(const MountEntry& mount);
// Whether the kubelet made a mount at that path for a pod's volume.
bool IsPodVolume(std::string_view path);

// The ID of the mount that an open file is on. It does not ask the file system.
std::optional<std::int64_t> MountIdOf(int descriptor);

struct DescriptorInfo {
  std::optional<std::int64_t> mount_id;
  bool only_names = false;  // With O_PATH, so nothing can be read through it.
};
// From a file of /proc/PID/fdinfo.
DescriptorInfo ReadDescriptorInfo(const std::string& fdinfo);

// The visible mounts of one namespace. Not thread-safe.
class MountTable {
 public:
  // Of the host whose root is mounted at `root`.
  static MountTable OfHost(std::string_view root);
  static MountTable OfThisProcess();

  // Says whether they have changed. Unless it `insists`, it reads them only if the kernel tells of
  // a change, which it does not when a mounted folder is renamed.
  Result<bool> Refresh(bool insists = false);

  const std::vector<MountEntry>& mounts() const { return mounts_; }
  // False for a copy in an ordinary file, whose devices and IDs need not be this kernel's.
  bool is_live() const { return static_cast<bool>(watch_); }
  // Each is null if there is none.
  const MountEntry* Holding(std::string_view path) const;
  const MountEntry* WithId(std::optional<std::int64_t> id) const;

 private:
  explicit MountTable(std::vector<std::string> files) : files_(std::move(files)) {}

  std::vector<std::string> files_;  // The first that is there counts.
  Descriptor watch_;
  std::vector<MountEntry> mounts_;
};

}  // namespace xpuview::host
