#include "cache/processes.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <climits>
#include <ctime>

#include "base/text.h"
#include "cache/names.h"
#include "cache/walk.h"

namespace xpuview::cache {
namespace {

// Each process is gone through in full at one look in so many, whatever it has done.
constexpr int kLooksPerRound = 32;

struct ProcessStat {
  std::string name;
  std::string started;
  std::string mapped_bytes;
  bool is_of_kernel = false;
  bool is_zombie = false;  // Its first thread. Others may go on.
};

Result<ProcessStat> ReadStat(const std::string& folder) {
  // Counted from the state, which follows the name. See proc_pid_stat(5).
  constexpr std::size_t kFlags = 6;
  constexpr std::size_t kStarted = 19;
  constexpr std::size_t kMappedBytes = 20;
  constexpr std::int64_t kKernelThread = 0x200000;
  ASSIGN_OR_RETURN(const std::string text, host::ReadFile(folder + "/stat"));
  const std::size_t open = text.find('(');
  const std::size_t close = text.rfind(") ");
  if (close == std::string::npos || open > close) return ProcessStat{};
  ProcessStat stat{text.substr(open + 1, close - open - 1)};
  const std::vector<std::string_view> words = Split(std::string_view(text).substr(close + 2), ' ');
  if (words.size() <= kMappedBytes) return stat;
  stat.started = words[kStarted];
  stat.mapped_bytes = words[kMappedBytes];
  stat.is_of_kernel = (ParseInt(words[kFlags]).value_or(0) & kKernelThread) != 0;
  stat.is_zombie = words[0] == "Z" || words[0] == "X";
  return stat;
}

// By all its threads. One that has not run cannot have opened or closed anything.
std::optional<std::int64_t> NanosecondsRun(std::int64_t pid) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(static_cast<pid_t>(pid), &clock) != 0 ||
      clock_gettime(clock, &time) != 0) {
    return std::nullopt;
  }
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// Empty if it is gone, or no file's.
Result<std::string> PathBehind(int folder, const char* link) {
  std::array<char, PATH_MAX> target;
  const ssize_t size = readlinkat(folder, link, target.data(), target.size());
  if (size < 0 && errno != ENOENT && errno != ESRCH && errno != EINVAL) {
    return host::SystemFailure("read", link);
  }
  return size > 0 && target[0] == '/' ? std::string(target.data(), size) : "";
}

// A line of `maps` has it in hex, and `mountinfo` in decimal.
std::string DeviceIn(std::string_view line) {
  const std::vector<std::string_view> words = Split(line, ' ');
  if (words.size() < 4) return {};
  std::vector<std::string> numbers;
  for (const std::string_view hex : Split(words[3], ':')) {
    unsigned number = 0;
    std::from_chars(hex.data(), hex.data() + hex.size(), number, 16);
    numbers.push_back(std::to_string(number));
  }
  return Join(numbers, ":");
}

// The kernel has several words for a process that is ending, "permission denied" among them.
void NoteTrouble(const Status& status, const std::string& folder, Process& process) {
  if (status || status.error().kind == ErrorKind::kNotFound) return;
  const Result<ProcessStat> stat = ReadStat(folder);
  const bool has_ended = stat ? stat->is_zombie || stat->mapped_bytes == "0"
                              : access(folder.c_str(), F_OK) != 0 && errno == ENOENT;
  if (!has_ended) process.trouble = status.error().message;
}

}  // namespace

Processes::Processes(const Roots& roots)
    : roots_(roots), proc_(host::Under(roots.host_root(), "/proc")) {}

const Process* Processes::own() const {
  const auto found = own_pid_ ? all_.find(*own_pid_) : all_.end();
  return found == all_.end() ? nullptr : &found->second;
}

void Processes::Look(bool is_thorough) {
  ++looks_;
  const int layout_before = std::exchange(layout_changes_, roots_.layout_changes());
  is_thorough_ = is_thorough || layout_before != layout_changes_;
  is_live_ = host::IsOfProc(proc_);
  own_pid_ = ParseInt(host::ReadLink(proc_ + "/self"));
  // It has a number in each PID namespace from that of this proc down to its own.
  shares_pids_ = is_live_ && Contains(host::ReadFile(proc_ + "/self/status").value_or(""),
                                      fmt::format("\nNSpid:\t{}\n", getpid()));
  const Result<std::vector<std::string>> names = host::ListFolder(proc_);
  std::map<std::int64_t, Process> before = std::exchange(all_, {});
  std::vector<Task> tasks;
  for (std::size_t i = 0; names && i < names->size(); ++i) {
    const std::optional<std::int64_t> pid = ParseInt((*names)[i]);
    if (!pid) continue;
    const bool is_known = all_.insert(before.extract(*pid)).inserted;
    Process& process = all_[*pid];
    const bool is_due = is_thorough_ || !is_known || !is_live_ || !process.trouble.empty() ||
                        (*pid + looks_) % kLooksPerRound == 0;
    if (std::optional<Task> task = Identify(*pid, process, is_due)) {
      tasks.push_back(std::move(*task));
    }
    if (process.view != nullptr) process.view->needed_in_look = looks_;
  }
  mount_changes_ = roots_.mount_changes();
  std::erase_if(views_, [&](const auto& view) { return view.second.needed_in_look != looks_; });
  mounts_.clear();
  for (const auto& [key, view] : views_) {
    for (const SeenMount& mount : view.mounts) mounts_.emplace_back(&view, &mount);
  }
  for (const Task& task : tasks) NoteTrouble(ReadFiles(task), task.folder, *task.process);

  doubt_.clear();
  if (!names) {
    doubt_ = names.error().message;
  } else if (all_.empty() || (is_live_ && !all_.contains(1))) {
    doubt_ = fmt::format("{} does not show the host's processes", proc_);
  }
  for (const auto& [pid, process] : all_) {
    if (doubt_.empty() && !process.trouble.empty()) {
      doubt_ = fmt::format("process {} cannot be looked into: {}", pid, process.trouble);
    }
  }
}

std::optional<Processes::Task> Processes::Identify(std::int64_t pid, Process& process,
                                                   bool is_due) {
  if (process.is_of_kernel && !is_due) return std::nullopt;
  const std::optional<std::int64_t> run = shares_pids_ ? NanosecondsRun(pid) : std::nullopt;
  if (run && run == process.nanoseconds_run && !is_due) return std::nullopt;

  std::string folder = fmt::format("{}/{}", proc_, pid);
  Result<ProcessStat> stat = ReadStat(folder);
  if (!stat && !is_live_) stat = ProcessStat{host::ReadValue(folder + "/comm")};
  if (stat && stat->is_zombie) {
    const auto threads = host::ListFolder(folder + "/task").value_or(std::vector<std::string>());
    for (const std::string& thread : threads) {
      const std::string other = fmt::format("{}/{}/task/{}", proc_, pid, thread);
      const Result<ProcessStat> alive = ReadStat(other);
      if (!alive || alive->is_zombie) continue;
      folder = other;
      stat->is_zombie = false;
      is_due = true;
      break;
    }
  }
  if (!stat || stat->is_of_kernel || stat->is_zombie) {
    process = {.is_of_kernel = stat && stat->is_of_kernel};
    if (!stat) NoteTrouble(Failure(stat.error()), folder, process);
    return std::nullopt;
  }
  is_due = is_due || stat->started != process.started || stat->name != process.name;
  const bool reads_maps = is_due || stat->mapped_bytes != process.mapped_bytes;
  if (is_due) {
    process = {.name = stat->name, .started = stat->started};
    process.cgroup = host::CgroupOf(roots_.host_root(), pid).value_or(host::Cgroup());
  }
  process.nanoseconds_run = run;
  process.mapped_bytes = stat->mapped_bytes;
  NoteTrouble(ReadView(folder, process, is_due), folder, process);
  if (pid == own_pid_) return std::nullopt;
  return Task{&process, std::move(folder), reads_maps};
}

Status Processes::ReadView(const std::string& folder, Process& process, bool is_due) {
  std::string space = host::ReadLink(folder + "/ns/mnt");
  if (space.empty()) space = folder;
  // After a chroot, `mountinfo` starts from the new root, and the links of /proc from the old.
  const std::string top = is_live_ ? host::ReadLink(folder + "/root") : "";
  MountView& view = views_[space + top];
  process.view = &view;
  const auto first = all_.find(1);
  if (first != all_.end() && first->second.view == &view && is_live_) {
    is_due = is_thorough_ || mount_changes_ != roots_.mount_changes();
  }
  if (view.read_in_look == looks_ || (view.read_in_look != 0 && !is_due)) return {};

  // By place, as systemd binds folders onto themselves for a service.
  const auto is_in = [](const host::MountTable& table, const host::MountEntry& mount) {
    const host::MountEntry* holding = table.Holding(mount.path);
    return holding != nullptr && PlaceOf(*holding, mount.path) == PlaceOf(mount, mount.path);
  };
  MountView fresh{.space = space, .read_in_look = looks_};
  const host::MountEntry* hosts_root = roots_.host_mounts().Holding("/");
  const host::MountTable* original = nullptr;
  const auto is_copied = [&](const host::MountEntry& mount) {
    return original != nullptr && is_in(*original, mount);
  };
  RETURN_IF_ERROR(host::ForEachMount(folder + "/mountinfo", [&](host::MountEntry mount) {
    for (const host::MountTable* table : {&roots_.host_mounts(), &roots_.own_mounts()}) {
      if (original == nullptr && mount.path == "/" && is_in(*table, mount)) original = table;
    }
    fresh.has_hosts_root |= hosts_root != nullptr && mount.device == hosts_root->device &&
                            mount.root == hosts_root->root && !is_copied(mount);
    std::vector<std::string> datasets;
    roots_.AddOverlapping(PlaceOf(mount, mount.path), datasets);
    if (!datasets.empty()) fresh.mounts.push_back({std::move(mount)});
  }));
  for (SeenMount& mount : fresh.mounts) {
    mount.is_copied = is_copied(mount.entry);
    mount.entry.path = host::Tidy(host::Under(top, mount.entry.path));
  }
  // A process that ends while it is read cuts the text short.
  if (is_live_ && host::ReadLink(folder + "/ns/mnt").empty()) return {};
  view = std::move(fresh);
  return {};
}

void Processes::AddDatasetOf(std::string_view path,
                             FunctionRef<bool(const MountView&, const SeenMount&)> is_on,
                             std::vector<std::string>& datasets) const {
  if (path.empty()) return;
  if (!is_live_) roots_.AddHolding(path, datasets);
  for (const auto& [view, mount] : mounts_) {
    if (!host::IsWithin(path, mount->entry.path)) continue;
    std::vector<std::string> found;
    roots_.AddHolding(PlaceOf(mount->entry, path), found);
    for (const std::string& dataset : found) {
      const bool is_new = std::find(datasets.begin(), datasets.end(), dataset) == datasets.end();
      if (is_new && is_on(*view, *mount)) datasets.push_back(dataset);
    }
  }
}

Status Processes::ReadFiles(const Task& task) const {
  Process& process = *task.process;
  process.opened.clear();
  process.named.clear();
  for (const char* link : {"/cwd", "/exe", "/root"}) {
    ASSIGN_OR_RETURN(const std::string path, PathBehind(AT_FDCWD, (task.folder + link).c_str()));
    AddDatasetOf(
        path,
        [&](const MountView& view, const SeenMount&) { return view.space == process.view->space; },
        process.opened);
  }
  const Status status = ReadDescriptors(task);
  if (!status && status.error().kind != ErrorKind::kNotFound) return status;
  return task.reads_maps ? ReadMaps(task) : Status();
}

// A descriptor may have come from another namespace, so its mount's ID decides.
Status Processes::ReadDescriptors(const Task& task) const {
  const std::string path = task.folder + "/fd";
  host::Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) return host::SystemFailure("list", path);
  Listing listing(std::move(folder));
  while (true) {
    ASSIGN_OR_RETURN(const char* const number, listing.Next());
    if (number == nullptr) return {};
    std::optional<host::DescriptorInfo> info;
    const auto is_on = [&](const MountView& view, const SeenMount& mount) {
      if (!info) info = host::ReadDescriptorInfo(fmt::format("{}/fdinfo/{}", task.folder, number));
      return info->mount_id ? info->mount_id == mount.entry.id
                            : view.space == task.process->view->space;
    };
    const Result<std::string> file = PathBehind(listing.folder(), number);
    if (file) {
      std::vector<std::string>& opened = task.process->opened;
      const std::size_t known = opened.size();
      AddDatasetOf(*file, is_on, opened);
      // Only a descriptor that adds a dataset has had its flags read.
      for (; info && info->only_names && opened.size() > known; opened.pop_back()) {
        AddUnique(task.process->named, opened.back());
      }
    } else if (file.error().kind == ErrorKind::kForbidden ||
               std::any_of(mounts_.begin(), mounts_.end(), [&](const auto& mount) {
                 return is_on(*mount.first, *mount.second);  // Its path is too long to be told.
               })) {
      return Within(path, file.error());
    }
  }
}

Status Processes::ReadMaps(const Task& task) const {
  task.process->mapped.clear();
  std::string last;
  return host::ForEachLine(task.folder + "/maps", [&](std::string_view line) {
    const std::size_t start = line.find('/');
    if (start == std::string_view::npos || line.substr(start) == last) return;
    last = line.substr(start);
    // Without a disk of its own, as under btrfs and overlayfs, a file may show another device.
    const auto is_on = [&](const MountView& view, const SeenMount& mount) {
      if (mount.entry.device.starts_with("0:")) return view.space == task.process->view->space;
      return view.space == task.process->view->space && mount.entry.device == DeviceIn(line);
    };
    AddDatasetOf(last, is_on, task.process->mapped);
    // A newline is written so, and so are those four characters.
    std::string path = last;
    for (std::size_t at = 0; (at = path.find("\\012", at)) != std::string::npos;) {
      path.replace(at, 4, "\n");
    }
    if (path != last) AddDatasetOf(path, is_on, task.process->mapped);
  });
}

}  // namespace xpuview::cache
