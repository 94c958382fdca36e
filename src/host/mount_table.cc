#include "host/mount_table.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/text.h"

namespace xpuview::host {
namespace {

// The kernel writes a space, a tab, a newline and a backslash as three octal digits.
std::string WithoutEscapes(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view digits = text[i] == '\\' ? text.substr(i + 1, 3) : "";
    if (digits.size() == 3 && digits.find_first_not_of("01234567") == std::string_view::npos) {
      plain += static_cast<char>((digits[0] - '0') * 64 + (digits[1] - '0') * 8 + digits[2] - '0');
      i += 3;
    } else {
      plain += text[i];
    }
  }
  return plain;
}

bool SaysReadOnly(std::string_view options) {
  return options == "ro" || options.starts_with("ro,");
}

// For NFS the kernel always gives / as the root, and has the folder at the end of the source.
void LocateOnServer(std::string_view options, MountEntry& mount) {
  const std::size_t colon = mount.source.find(":/");
  if (colon == std::string::npos) return;
  mount.root = Tidy(std::string_view(mount.source).substr(colon + 1));
  std::string_view address;
  std::string_view port = "2049";
  for (std::string_view option : Split(options, ',')) {
    if (ConsumePrefix(option, "addr=")) {
      address = option;
    } else if (option != "port=0" && ConsumePrefix(option, "port=")) {
      port = option;
    }
  }
  // Tunnels to several servers differ only in their ports.
  if (!address.empty()) mount.server = fmt::format("{}:{}", address, port);
}

}  // namespace

std::optional<MountEntry> ParseMount(std::string_view line) {
  const std::vector<std::string_view> words = Split(line, ' ');
  if (words.size() < 4) return std::nullopt;
  if (words[1].starts_with('/')) {
    return MountEntry{.path = WithoutEscapes(words[1]),
                      .type = WithoutEscapes(words[2]),
                      .source = WithoutEscapes(words[0]),
                      .read_only = SaysReadOnly(words[3])};
  }
  constexpr std::size_t kFixedWords = 6;
  if (words.size() < kFixedWords || !words[4].starts_with('/')) return std::nullopt;
  const auto dash = std::find(words.begin() + kFixedWords, words.end(), "-");
  const std::optional<std::int64_t> id = ParseInt(words[0]);
  const std::optional<std::int64_t> parent = ParseInt(words[1]);
  if (!id || !parent || words.end() - dash < 3) return std::nullopt;
  MountEntry mount{.id = *id,
                   .parent = *parent,
                   .device = std::string(words[2]),
                   .root = WithoutEscapes(words[3]),
                   .path = WithoutEscapes(words[4]),
                   .type = WithoutEscapes(dash[1]),
                   .source = WithoutEscapes(dash[2]),
                   .read_only = SaysReadOnly(words[5]) || SaysReadOnly(words.back())};
  if (mount.type == "nfs" || mount.type == "nfs4") LocateOnServer(words.back(), mount);
  return mount;
}

Status ForEachMount(const std::string& file, FunctionRef<void(MountEntry)> visit) {
  return ForEachLine(file, [&](std::string_view line) {
    if (std::optional<MountEntry> mount = ParseMount(line)) visit(std::move(*mount));
  });
}

std::vector<MountEntry> VisibleMounts(std::vector<MountEntry> mounts) {
  std::map<std::int64_t, std::size_t> by_id;
  std::map<std::pair<std::int64_t, std::string_view>, std::size_t> last_on;
  for (std::size_t i = 0; i < mounts.size(); ++i) {
    if (mounts[i].id >= 0) by_id[mounts[i].id] = i;
    if (mounts[i].id < 0 || mounts[i].id != mounts[i].parent) {
      last_on[{mounts[i].parent, mounts[i].path}] = i;
    }
  }
  // By a later mount on the same parent, at its path or above.
  const auto is_covered = [&](std::size_t i) {
    for (std::string_view path = mounts[i].path;; path = FolderOf(path)) {
      const auto other = last_on.find({mounts[i].parent, path});
      if (other != last_on.end() && other->second > i) return true;
      if (path == "/" || !by_id.contains(mounts[i].parent)) return false;
    }
  };
  std::vector<bool> hidden(mounts.size());
  for (std::size_t i = 0; i < mounts.size(); ++i) {
    hidden[i] = mounts[i].id >= 0 && last_on.contains({mounts[i].id, mounts[i].path});
    for (std::size_t at = i, steps = 0; !hidden[i] && steps < mounts.size(); ++steps) {
      hidden[i] = is_covered(at);
      const auto parent = by_id.find(mounts[at].parent);
      if (parent == by_id.end() || parent->second == at) break;
      at = parent->second;
    }
  }
  std::vector<MountEntry> visible;
  visible.reserve(std::count(hidden.begin(), hidden.end(), false));
  for (std::size_t i = 0; i < mounts.size(); ++i) {
    if (!hidden[i]) visible.push_back(std::move(mounts[i]));
  }
  std::sort(visible.begin(), visible.end(),
            [](const MountEntry& a, const MountEntry& b) { return a.path < b.path; });
  return visible;
}

bool IsRemote(const MountEntry& mount) {
  static constexpr std::string_view kLocal[] = {
      "bcachefs", "btrfs", "devtmpfs", "erofs",  "exfat",    "ext2",  "ext3", "ext4", "f2fs",
      "overlay",  "ramfs", "iso9660",  "rootfs", "squashfs", "tmpfs", "vfat", "xfs",  "zfs"};
  return std::find(std::begin(kLocal), std::end(kLocal), mount.type) == std::end(kLocal);
}

bool IsPodVolume(std::string_view path) {
  return Contains(path, "/plugins/kubernetes.io/") ||
         (Contains(path, "/pods/") &&
          (Contains(path, "/volumes/kubernetes.io~") || Contains(path, "/volume-subpaths/")));
}

std::optional<std::int64_t> MountIdOf(int descriptor) {
  struct statx facts {};
  if (statx(descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_MNT_ID, &facts) == 0 &&
      (facts.stx_mask & STATX_MNT_ID) != 0 && facts.stx_mnt_id != 0) {
    return facts.stx_mnt_id;
  }
  // Before Linux 5.8, and under qemu-user, which leaves it 0.
  return ReadDescriptorInfo(fmt::format("/proc/self/fdinfo/{}", descriptor)).mount_id;
}

DescriptorInfo ReadDescriptorInfo(const std::string& fdinfo) {
  constexpr int kOctal = 8;
  DescriptorInfo info;
  const std::string text = ReadFile(fdinfo).value_or("");
  for (std::string_view line : Split(text, '\n')) {
    if (ConsumePrefix(line, "mnt_id:")) {
      info.mount_id = ParseInt(Trim(line));
    } else if (ConsumePrefix(line, "flags:")) {
      info.only_names = (std::strtoul(std::string(line).c_str(), nullptr, kOctal) & O_PATH) != 0;
    }
  }
  return info;
}

MountTable MountTable::OfHost(std::string_view root) {
  std::vector<std::string> files;
  for (const char* name : {"1/mountinfo", "self/mountinfo", "1/mounts", "self/mounts", "mounts"}) {
    files.push_back(Under(root, "/proc/") + name);
  }
  return MountTable(std::move(files));
}

MountTable MountTable::OfThisProcess() { return MountTable({"/proc/self/mountinfo"}); }

Result<bool> MountTable::Refresh(bool insists) {
  pollfd change{.fd = watch_.get(), .events = POLLPRI};
  const bool is_quiet = watch_ && poll(&change, 1, 0) == 0;
  if (is_quiet && !insists) return false;
  watch_ = Descriptor();
  std::optional<Failure> first_failure;
  for (const std::string& file : files_) {
    // Opened first, so that it tells of a change during the reading.
    Descriptor watch(open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    std::vector<MountEntry> found;
    Status status =
        ForEachMount(file, [&](MountEntry entry) { found.push_back(std::move(entry)); });
    if (status && found.empty()) status = Fail("{} lists no mounts", file);
    if (status) {
      const auto before = std::exchange(mounts_, VisibleMounts(std::move(found)));
      if (IsOfProc(file)) watch_ = std::move(watch);
      return !is_quiet || mounts_ != before;
    }
    if (!first_failure) first_failure.emplace(status.error());
  }
  mounts_.clear();
  return *first_failure;
}

const MountEntry* MountTable::Holding(std::string_view path) const {
  for (;; path = FolderOf(path)) {
    const auto found = std::partition_point(
        mounts_.begin(), mounts_.end(), [&](const MountEntry& mount) { return mount.path < path; });
    if (found != mounts_.end() && found->path == path) return &*found;
    if (path == "/") return nullptr;
  }
}

const MountEntry* MountTable::WithId(std::optional<std::int64_t> id) const {
  const auto found = std::find_if(mounts_.begin(), mounts_.end(),
                                  [&](const MountEntry& mount) { return mount.id == id; });
  return found == mounts_.end() ? nullptr : &*found;
}

}  // namespace xpuview::host
