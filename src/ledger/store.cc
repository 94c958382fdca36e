#include "ledger/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <tuple>

#include "ledger/files.h"
#include "ledger/postgres.h"
#include "ledger/sqlite.h"

namespace xpuview::ledger {
namespace {

constexpr std::size_t kMostReaders = 6;
constexpr Milliseconds kPatience = 60'000;

// Two names for one file must lead to one lock.
std::string LockPathOf(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real(realpath(path.c_str(), nullptr),
                                                         &std::free);
  return (real ? real.get() : path) + "-lock";
}

}  // namespace

Result<std::unique_ptr<Store>> Store::Open(const std::string& location, bool read_only) {
  std::unique_ptr<Store> store(new Store);
  store->name_ = location;
  store->is_read_only_ = read_only;
  if (IsUrl(location)) {
    ASSIGN_OR_RETURN(store->url_, PostgresUrl::Parse(location));
    store->name_ = store->url_->name;
    if (!read_only) {
      store->writer_ =
          sql::OpenPostgres(*store->url_, sql::Access::kWrite, kPatience, &store->is_silent_);
    }
  } else if (read_only) {
    if (!FileExists(location) && errno == ENOENT) {
      return FailAs(ErrorKind::kNotFound, "there is no ledger at {}. `xpuview serve` writes one",
                    location);
    }
    RETURN_IF_ERROR(sql::RecogniseSqlite(location));
  } else {
    RETURN_IF_ERROR(location.empty() ? store->OpenNameless() : store->OpenForWriting());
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
  ASSIGN_OR_RETURN(const ScratchFile scratch, ScratchFile::InTemporaryFolder());
  name_ = scratch.path();
  // Every connection is opened now, since none can be once the names are gone.
  ASSIGN_OR_RETURN(writer_, sql::OpenSqlite(name_, sql::Access::kWriteUnsynced));
  for (; readers_ < kMostReaders; ++readers_) {
    ASSIGN_OR_RETURN(auto reader, sql::OpenSqlite(name_, sql::Access::kRead));
    idle_readers_.push_back(std::move(reader));
  }
  return {};
}

Status Store::KeepWritersOut() {
  const std::string lock_path = LockPathOf(name_);
  lock_ = open(lock_path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  // As SQLite does with its side files, so that root leaves none that the owner cannot open.
  if (struct stat file{}; lock_ >= 0 && geteuid() == 0 && stat(name_.c_str(), &file) == 0) {
    std::ignore = fchown(lock_, file.st_uid, file.st_gid);
  }
  if (lock_ < 0 && errno == EEXIST) lock_ = open(lock_path.c_str(), O_RDWR | O_CLOEXEC);
  if (lock_ < 0 && is_read_only_ && (errno == EACCES || errno == EROFS)) {
    lock_ = open(lock_path.c_str(), O_RDONLY | O_CLOEXEC);
    if (lock_ < 0 && errno == ENOENT) return {};
  }
  if (lock_ < 0) return CannotCreate(lock_path);
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return Fail("cannot lock {}: {}", lock_path, std::strerror(errno));
    return Fail("another xpuview is writing to the ledger {}. Stop it, or name another file",
                name_);
  }
  return {};
}

Status Store::OpenForWriting() {
  RETURN_IF_ERROR(CreatePrivately(name_));
  RETURN_IF_ERROR(sql::RecogniseSqlite(name_));
  RETURN_IF_ERROR(KeepWritersOut());
  struct stat file {};
  if (stat(name_.c_str(), &file) == 0 && S_ISREG(file.st_mode) && file.st_size == 0) {
    chmod(name_.c_str(), 0600);
  }
  ASSIGN_OR_RETURN(writer_, sql::OpenSqlite(name_, sql::Access::kWrite));
  return {};
}

Result<std::unique_ptr<sql::Connection>> Store::TakeReader() {
  std::unique_lock lock(readers_mutex_);
  reader_returned_.wait(lock, [&] { return !idle_readers_.empty() || readers_ < kMostReaders; });
  if (idle_readers_.empty()) {
    auto opened = url_ ? sql::OpenPostgres(*url_, sql::Access::kRead, kPatience, &is_silent_)
                       : sql::OpenSqlite(name_, sql::Access::kRead);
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
  if (!writer_) return Fail("the ledger {} is open for reading only", name_);
  const std::lock_guard lock(writer_mutex_);
  writer_->Begin();
  if (guard_) guard_(*writer_);
  if (!writer_->HasFailed()) work(*writer_);
  return writer_->End();
}

void Store::GuardWrites(std::function<void(sql::Connection&)> guard) {
  const std::lock_guard lock(writer_mutex_);
  guard_ = std::move(guard);
}

}  // namespace xpuview::ledger
