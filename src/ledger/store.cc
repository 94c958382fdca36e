#include "ledger/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace xpuview::ledger {
namespace {

constexpr std::size_t kMostReaders = 6;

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

// Two names for one file must lead to one lock.
std::string LockPathOf(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real(realpath(path.c_str(), nullptr),
                                                         &std::free);
  return (real ? real.get() : path) + "-lock";
}

}  // namespace

Result<std::unique_ptr<Store>> Store::Open(const std::string& path, bool read_only) {
  std::unique_ptr<Store> store(new Store);
  store->path_ = path;
  if (read_only) {
    if (!FileExists(path) && errno == ENOENT) {
      return FailAs(ErrorKind::kNotFound, "there is no ledger at {}. `xpuview serve` writes one",
                    path);
    }
    RETURN_IF_ERROR(sql::Connection::Recognise(path));
  } else {
    RETURN_IF_ERROR(path.empty() ? store->OpenNameless() : store->OpenForWriting());
  }
  return store;
}

Store::~Store() {
  // The writer closes last, as only it can fold the log into the file.
  idle_readers_.clear();
  writer_.reset();
  if (lock_ >= 0) close(lock_);
}

Status Store::OpenNameless() {
  const char* parent = std::getenv("TMPDIR");
  std::string folder =
      fmt::format("{}/xpuview-XXXXXX", parent != nullptr && *parent != 0 ? parent : "/tmp");
  if (mkdtemp(folder.data()) == nullptr) return CannotCreate(folder);
  path_ = folder + "/ledger";
  // Every connection is opened now, since none can be once the names are gone.
  Status opened = [&]() -> Status {
    RETURN_IF_ERROR(CreatePrivately(path_));
    ASSIGN_OR_RETURN(writer_, sql::Connection::Open(path_, sql::Access::kWriteUnsynced));
    for (; readers_ < kMostReaders; ++readers_) {
      ASSIGN_OR_RETURN(auto reader, sql::Connection::Open(path_, sql::Access::kRead));
      idle_readers_.push_back(std::move(reader));
    }
    return {};
  }();
  for (const char* suffix : {"", "-wal", "-shm"}) unlink((path_ + suffix).c_str());
  rmdir(folder.c_str());
  return opened;
}

Status Store::OpenForWriting() {
  RETURN_IF_ERROR(CreatePrivately(path_));
  RETURN_IF_ERROR(sql::Connection::Recognise(path_));
  const std::string lock_path = LockPathOf(path_);
  lock_ = open(lock_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (lock_ < 0) return CannotCreate(lock_path);
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return Fail("cannot lock {}: {}", lock_path, std::strerror(errno));
    return Fail("another xpuview is writing to the ledger {}. Stop it, or name another file",
                path_);
  }
  struct stat file {};
  if (stat(path_.c_str(), &file) == 0 && S_ISREG(file.st_mode) && file.st_size == 0) {
    chmod(path_.c_str(), 0600);
  }
  ASSIGN_OR_RETURN(writer_, sql::Connection::Open(path_, sql::Access::kWrite));
  return {};
}

Result<std::unique_ptr<sql::Connection>> Store::TakeReader() {
  std::unique_lock lock(readers_mutex_);
  reader_returned_.wait(lock, [&] { return !idle_readers_.empty() || readers_ < kMostReaders; });
  if (idle_readers_.empty()) {
    auto opened = sql::Connection::Open(path_, sql::Access::kRead);
    if (opened) ++readers_;
    return opened;
  }
  std::unique_ptr<sql::Connection> reader = std::move(idle_readers_.back());
  idle_readers_.pop_back();
  return reader;
}

Status Store::Read(Work work) {
  ASSIGN_OR_RETURN(auto reader, TakeReader());
  reader->Begin();
  work(*reader);
  Status outcome = reader->End();
  const std::lock_guard lock(readers_mutex_);
  idle_readers_.push_back(std::move(reader));
  reader_returned_.notify_one();
  return outcome;
}

Status Store::Write(Work work) {
  if (!writer_) return Fail("the ledger {} is open for reading only", path_);
  const std::lock_guard lock(writer_mutex_);
  writer_->Begin();
  work(*writer_);
  return writer_->End();
}

}  // namespace xpuview::ledger
