#include "cache/file_facts.h"

#include <fcntl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <span>

#include "base/hex.h"
#include "host/mount_table.h"

namespace xpuview::cache {
namespace {

constexpr int kNameOnly = AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT | AT_EMPTY_PATH;
constexpr std::int64_t kBlockBytes = 512;

Result<FileFacts> FactsWithoutStatx(int folder, const char* name) {
  struct stat found {};
  if (fstatat(folder, name, &found, kNameOnly) != 0) return host::SystemFailure("look at", name);
  return FileFacts{.id = {found.st_dev, found.st_ino},
                   .is_folder = S_ISDIR(found.st_mode),
                   .is_regular = S_ISREG(found.st_mode),
                   .names = static_cast<std::int64_t>(found.st_nlink),
                   .bytes = found.st_size,
                   .disk_bytes = found.st_blocks * kBlockBytes,
                   .read = found.st_atime,
                   .written = found.st_mtime,
                   .changed = found.st_ctime};
}

Result<FileFacts> ReadFacts(int folder, const char* name, int freshness) {
  struct statx found {};
  if (statx(folder, name, kNameOnly | freshness, STATX_BASIC_STATS | STATX_BTIME | STATX_MNT_ID,
            &found) != 0) {
    // An old kernel, as the C library tells of it, or an old filter of system calls.
    if (errno == ENOSYS || errno == EINVAL || errno == EPERM) {
      return FactsWithoutStatx(folder, name);
    }
    return host::SystemFailure("look at", name);
  }
  FileFacts facts{.id = {makedev(found.stx_dev_major, found.stx_dev_minor), found.stx_ino},
                  .is_folder = S_ISDIR(found.stx_mode),
                  .is_regular = S_ISREG(found.stx_mode),
                  .names = found.stx_nlink,
                  .bytes = static_cast<std::int64_t>(found.stx_size),
                  .disk_bytes = static_cast<std::int64_t>(found.stx_blocks * kBlockBytes),
                  .read = found.stx_atime.tv_sec,
                  .written = found.stx_mtime.tv_sec,
                  .changed = found.stx_ctime.tv_sec};
  // qemu-user says that it gives the mount, and leaves it 0.
  if ((found.stx_mask & STATX_MNT_ID) != 0 && found.stx_mnt_id != 0) facts.mount = found.stx_mnt_id;
  if ((found.stx_mask & STATX_BTIME) != 0 && found.stx_btime.tv_sec > 0) {
    facts.born = found.stx_btime.tv_sec;
    facts.born_nanoseconds = found.stx_btime.tv_nsec;
  }
  return facts;
}

}  // namespace

Result<FileFacts> KnownFacts(int folder, const char* name) {
  return ReadFacts(folder, name, AT_STATX_DONT_SYNC);
}

Result<FileFacts> FactsOn(const Volume& volume, int folder, const char* name) {
  Result<FileFacts> facts = KnownFacts(folder, name);
  if (!facts || !volume.is_remote || facts->mount.value_or(volume.mount) != volume.mount) {
    return facts;
  }
  return ReadFacts(folder, name, AT_STATX_SYNC_AS_STAT);
}

// O_PATH pins what the name stands for without opening it, so what is checked is what is opened.
Result<host::Descriptor> OpenFolderOn(const Volume& volume, int folder, const char* name,
                                      std::optional<FileId> expected) {
  const host::Descriptor pinned(openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC));
  if (!pinned) return host::SystemFailure("open", name);
  ASSIGN_OR_RETURN(const FileFacts facts, KnownFacts(pinned.get()));
  const std::optional<std::int64_t> mount =
      facts.mount ? facts.mount : host::MountIdOf(pinned.get());
  if (!mount) return Fail("cannot tell which mount {} is on", name);
  if (*mount != volume.mount) return FailAs(kOtherMount, "{} is a mount point", name);
  if (!facts.is_folder || facts.id != expected.value_or(facts.id)) {
    return FailAs(ErrorKind::kNotFound, "the folder {} was moved or replaced", name);
  }
  constexpr int kToList = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
  host::Descriptor opened(openat(pinned.get(), ".", kToList | O_NOATIME));
  if (!opened) opened = host::Descriptor(openat(pinned.get(), ".", kToList));  // Not its owner.
  if (!opened) return host::SystemFailure("open", name);
  return opened;
}

Result<FileId> Above(int folder, std::size_t levels) {
  constexpr std::size_t kMostInOnePath = 1000;
  host::Descriptor halfway;
  while (true) {
    const std::size_t steps = std::min(levels, kMostInOnePath);
    std::string path;
    for (std::size_t i = 0; i < steps; ++i) path += i == 0 ? ".." : "/..";
    levels -= steps;
    if (levels == 0) return KnownFacts(folder, path.c_str()).map(&FileFacts::id);
    halfway = host::Descriptor(openat(folder, path.c_str(), O_PATH | O_CLOEXEC));
    if (!halfway) return host::SystemFailure("open", "..");
    folder = halfway.get();
  }
}

// An inode's number is soon used again. A handle has its generation too.
std::string IdentityOf(int folder, const char* name, const FileFacts& facts) {
  if (facts.born) {
    return fmt::format("{}@{}.{}", facts.id.inode, *facts.born, facts.born_nanoseconds);
  }
  std::string identity = fmt::format("{}#", facts.id.inode);
  alignas(file_handle) std::array<unsigned char, sizeof(file_handle) + MAX_HANDLE_SZ> space{};
  auto* handle = reinterpret_cast<file_handle*>(space.data());
  handle->handle_bytes = MAX_HANDLE_SZ;
  int mount = 0;
  if (name_to_handle_at(folder, name, handle, &mount, 0) != 0) return identity;
  return identity + Hex(std::span(space).subspan(sizeof(file_handle), handle->handle_bytes));
}

std::int64_t SharedBytes(int folder, const char* name) {
  // Pinned first, so that no device or pipe that took its name is opened.
  const host::Descriptor pinned(openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC));
  if (!pinned || !KnownFacts(pinned.get()).map(&FileFacts::is_regular).value_or(false)) return 0;
  const host::Descriptor file(open(fmt::format("/proc/self/fd/{}", pinned.get()).c_str(),
                                   O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  constexpr std::size_t kAtOnce = 64;
  alignas(fiemap) std::array<char, sizeof(fiemap) + kAtOnce * sizeof(fiemap_extent)> space{};
  auto* map = reinterpret_cast<fiemap*>(space.data());
  map->fm_extent_count = kAtOnce;
  std::uint64_t shared = 0;
  do {
    map->fm_length = FIEMAP_MAX_OFFSET - map->fm_start;
    if (ioctl(file.get(), FS_IOC_FIEMAP, map) != 0) break;
    for (const fiemap_extent& extent : std::span(&map->fm_extents[0], map->fm_mapped_extents)) {
      if ((extent.fe_flags & FIEMAP_EXTENT_SHARED) != 0) shared += extent.fe_length;
      map->fm_start = extent.fe_logical + extent.fe_length;
    }
  } while (map->fm_mapped_extents == kAtOnce);
  return static_cast<std::int64_t>(shared);
}

}  // namespace xpuview::cache
