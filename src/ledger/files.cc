#include "ledger/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "ledger/sqlite.h"

namespace xpuview::ledger {
namespace {

bool Sync(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool is_synced = file >= 0 && fsync(file) == 0;
  if (file >= 0) close(file);
  return is_synced;
}

}  // namespace

Failure CannotCreate(const std::string& path) {
  if (sql::MeansNoSpace(errno)) return Failure(sql::NoSpace(path));
  return Fail("cannot create {} for the ledger: {}", path, std::strerror(errno));
}

bool FileExists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

// SQLite gives its side files the same mode.
Status CreatePrivately(const std::string& path) {
  for (std::size_t end = path.find('/', 1); end != std::string::npos;
       end = path.find('/', end + 1)) {
    const std::string folder = path.substr(0, end);
    if (!FileExists(folder) && mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
      return CannotCreate(folder);
    }
  }
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0 && errno != EEXIST) return CannotCreate(path);
  if (file >= 0) close(file);
  return {};
}

Result<ScratchFile> ScratchFile::InTemporaryFolder() {
  const char* parent = std::getenv("TMPDIR");
  return Beside(fmt::format("{}/xpuview", parent != nullptr && *parent != 0 ? parent : "/tmp"));
}

Result<ScratchFile> ScratchFile::Beside(const std::string& path) {
  std::string own = path + ".part-XXXXXX";
  const int file = mkstemp(own.data());
  if (file < 0) return CannotCreate(path);
  close(file);
  return ScratchFile(std::move(own));
}

ScratchFile::~ScratchFile() {
  if (path_.empty()) return;
  for (const char* suffix : {"", "-wal", "-shm", "-journal", "-lock"}) {
    unlink((path_ + suffix).c_str());
  }
}

Status ScratchFile::KeepAs(const std::string& path) const {
  if (!Sync(path_) || std::rename(path_.c_str(), path.c_str()) != 0) return CannotCreate(path);
  // Not every file system can sync a folder.
  Sync(path.substr(0, path.rfind('/') + 1) + '.');
  return {};
}

}  // namespace xpuview::ledger
