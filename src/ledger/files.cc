#include "ledger/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "ledger/sqlite.h"

namespace xpuview::ledger {
namespace {

// The paths of the scratch files. No command has more at once.
std::array<std::atomic<const char*>, 4> scratch_paths;

void Replace(const char* old_path, const char* new_path) {
  for (std::atomic<const char*>& slot : scratch_paths) {
    const char* expected = old_path;
    if (slot.compare_exchange_strong(expected, new_path)) return;
  }
}

// Safe in a signal's handler.
void RemoveWithSideFiles(std::string_view path) {
  for (const std::string_view suffix : {"", "-wal", "-shm", "-journal", "-lock"}) {
    std::array<char, PATH_MAX> name{};
    if (path.size() + suffix.size() >= name.size()) continue;
    suffix.copy(name.data() + path.copy(name.data(), path.size()), suffix.size());
    unlink(name.data());
  }
}

void RemoveAllAndEnd(int signal) {
  for (const std::atomic<const char*>& slot : scratch_paths) {
    if (const char* path = slot) RemoveWithSideFiles(path);
  }
  std::signal(signal, SIG_DFL);
  sigset_t own{};
  sigaddset(&own, signal);
  sigprocmask(SIG_UNBLOCK, &own, nullptr);
  raise(signal);
  _exit(128 + signal);  // A container's first process outlives that.
}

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

void ScratchFile::RemoveAtEndSignals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    // Such as under nohup.
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action.sa_handler = &RemoveAllAndEnd;
    sigfillset(&action.sa_mask);  // `timeout` sends its signal twice.
    sigaction(signal, &action, nullptr);
  }
}

ScratchFile::ScratchFile(std::string path)
    : path_(std::make_unique<const std::string>(std::move(path))) {
  Replace(nullptr, path_->c_str());
}

ScratchFile::~ScratchFile() {
  if (!path_) return;
  RemoveWithSideFiles(*path_);
  Replace(path_->c_str(), nullptr);
}

Status ScratchFile::KeepAs(const std::string& path) const {
  if (!Sync(*path_) || std::rename(path_->c_str(), path.c_str()) != 0) return CannotCreate(path);
  // Not every file system can sync a folder.
  Sync(path.substr(0, path.rfind('/') + 1) + '.');
  return {};
}

}  // namespace xpuview::ledger
