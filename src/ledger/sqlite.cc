#include "ledger/sqlite.h"

#include <sqlite3.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <unordered_map>

#include "base/text.h"

namespace xpuview::ledger::sql {
namespace {

// SQLite's application ID, and where a file's header has it.
constexpr std::string_view kMark = "xpuv";
constexpr std::int64_t kMarkAsNumber = 0x78707576;
constexpr std::size_t kMarkOffset = 68;

using Handle = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;

Error Damaged(std::string_view path) {
  return {ErrorKind::kFailed,
          fmt::format("the ledger {} is damaged. Restore a copy, or save what is left with "
                      "SQLite's `.recover`",
                      path)};
}

Failure CannotOpen(const std::string& path, sqlite3* handle) {
  const int cause = sqlite3_system_errno(handle);
  return Fail("cannot open the ledger {}: {}", path,
              cause != 0 ? std::strerror(cause) : sqlite3_errmsg(handle));
}

// A path that starts with `file:`, or is `:memory:`, would mean something else to SQLite.
Result<Handle> OpenFile(const std::string& path, int flags) {
  // Or every allocation of every connection would take one lock.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  const std::string plain = path.starts_with('/') ? path : "./" + path;
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2(plain.c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  Handle handle(opened, &sqlite3_close);
  if (code != SQLITE_OK) return CannotOpen(path, opened);
  sqlite3_busy_timeout(opened, 5000);
  return handle;
}

bool IsOnReadOnlyDisk(std::string_view path) {
  struct statvfs disk {};
  return statvfs(std::string(path).c_str(), &disk) == 0 && (disk.f_flag & ST_RDONLY) != 0;
}

// `errno` was 0 before the call that gave the code.
Error ErrorOf(int code, sqlite3* handle, std::string_view path) {
  // SQLite keeps no error number for a commit that fails.
  const int cause = errno;
  const bool is_system = code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
  if (code == SQLITE_FULL || (is_system && MeansNoSpace(cause))) return NoSpace(path);
  if (code == SQLITE_CORRUPT) return Damaged(path);
  if (sqlite3_extended_errcode(handle) == SQLITE_READONLY_DIRECTORY ||
      (code == SQLITE_CANTOPEN && IsOnReadOnlyDisk(path))) {
    return {ErrorKind::kFailed,
            fmt::format("the ledger {} needs side files, also to be read, and its folder cannot be "
                        "written. Run this as its owner, or on a copy that has any -wal file too",
                        path)};
  }
  const bool is_latest = sqlite3_errcode(handle) == code;
  return {ErrorKind::kFailed,
          fmt::format("the ledger {}: {}", path,
                      is_latest ? sqlite3_errmsg(handle) : sqlite3_errstr(code))};
}

// `origin` is the ledger that the file is, or is a copy of.
Status CheckPages(sqlite3* handle, std::string_view path, std::string_view origin) {
  std::string verdict;
  const auto note = [](void* said, int /*count*/, char** values, char** /*names*/) {
    *static_cast<std::string*>(said) = values[0];
    return 0;
  };
  errno = 0;
  const int code = sqlite3_exec(handle, "PRAGMA quick_check(1)", note, &verdict, nullptr);
  if (code != SQLITE_OK && code != SQLITE_CORRUPT) return Failure(ErrorOf(code, handle, path));
  if (verdict != "ok") return Failure(Damaged(origin));
  return {};
}

class Sqlite final : public Connection {
 public:
  Sqlite(Handle handle, std::string path, Access access)
      : handle_(std::move(handle)), path_(std::move(path)), access_(access) {}

  Status Configure() {
    // The kernel's cache serves the rest, and does not count as our memory.
    Run(access_ == Access::kRead ? "PRAGMA cache_size = -1500" : "PRAGMA cache_size = -3000");
    Run("PRAGMA temp_store = MEMORY");
    if (access_ != Access::kRead) {
      Run(access_ == Access::kWrite ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = OFF");
      // Before the log is turned on, so that the mark is in the file itself, where it is looked
      // for.
      if (Number("PRAGMA application_id") == 0) {
        Run(fmt::format("PRAGMA application_id = {}", kMarkAsNumber));
      }
      std::string mode;
      Query("PRAGMA journal_mode = WAL").Next(mode);
      Run("PRAGMA journal_size_limit = 16777216");
      if (mode != "wal" && !HasFailed()) {
        return Fail("the file system of {} cannot keep a write-ahead log. Use a local disk", path_);
      }
    }
    Run("SELECT COUNT(*) FROM sqlite_master");  // Any read opens the log.
    return TakeOutcome();
  }

  void Begin() override { Run(access_ == Access::kRead ? "BEGIN" : "BEGIN IMMEDIATE"); }

  Status End() override {
    Run("COMMIT");
    if (sqlite3_get_autocommit(handle_.get()) == 0) {
      sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    }
    return TakeOutcome();
  }

  void AbortAsDamaged() override { Abort(Damaged(path_)); }

  void Define(std::string_view text) override {
    // Either way, the table is then stored in the order of its key, with no second tree.
    std::string own(text);
    if (const std::size_t at = own.find("BIGINT PRIMARY KEY"); at != std::string::npos) {
      own.replace(at, std::strlen("BIGINT"), "INTEGER");
    } else if (Contains(own, "PRIMARY KEY")) {
      own += " WITHOUT ROWID";
    }
    errno = 0;
    if (!HasFailed()) Check(sqlite3_exec(handle_.get(), own.c_str(), nullptr, nullptr, nullptr));
  }

  // A file has one writer.
  void LockSchema() override {}

 private:
  struct Prepared final : Statement {
    explicit Prepared(Sqlite& of) : connection(of) {}
    ~Prepared() override { sqlite3_finalize(handle); }

    void Bind(int place, const Value& value) override {
      // A null pointer would bind NULL.
      const char* bytes = value.text.empty() ? "" : value.text.data();
      connection.Check(value.is_null ? sqlite3_bind_null(handle, place)
                       : value.type == Value::Type::kWhole
                           ? sqlite3_bind_int64(handle, place, value.whole)
                       : value.type == Value::Type::kReal
                           ? sqlite3_bind_double(handle, place, value.real)
                           : sqlite3_bind_text64(handle, place, bytes, value.text.size(),
                                                 SQLITE_TRANSIENT, SQLITE_UTF8));
    }

    bool Step() override {
      errno = 0;
      const int code = sqlite3_step(handle);
      if (code != SQLITE_ROW) connection.Check(code);
      return code == SQLITE_ROW;
    }

    Value Read(int column, Value::Type type) override {
      // Reading it is safe without a lock, as no two threads share a connection.
      sqlite3_value* cell = sqlite3_column_value(handle, column);
      Value value{type, sqlite3_value_type(cell) == SQLITE_NULL};
      if (type == Value::Type::kWhole) {
        value.whole = sqlite3_value_int64(cell);
      } else if (type == Value::Type::kReal) {
        value.real = sqlite3_value_double(cell);
      } else if (const void* bytes = sqlite3_value_blob(cell)) {
        // Asked for as text, it would be copied to gain a terminator.
        value.text = {static_cast<const char*>(bytes),
                      static_cast<std::size_t>(sqlite3_value_bytes(cell))};
      }
      return value;
    }

    void Finish() override {
      sqlite3_reset(handle);
      is_running = false;
    }

    Sqlite& connection;
    std::string text;
    sqlite3_stmt* handle = nullptr;
    bool is_running = false;
    std::unique_ptr<Prepared> twin;  // For a second run within the first.
  };

  Statement* Start(std::string_view text) override {
    auto found = statements_.find(text);
    if (found == statements_.end()) {
      auto made = std::make_unique<Prepared>(*this);
      made->text = text;
      const std::string_view key = made->text;
      found = statements_.emplace(key, std::move(made)).first;
    }
    Prepared* statement = found->second.get();
    while (statement->is_running) {
      if (!statement->twin) statement->twin = std::make_unique<Prepared>(*this);
      statement = statement->twin.get();
    }
    if (statement->handle == nullptr) {
      // SQLite would number $2 and $1 in their order of appearance.
      std::string own(text);
      std::replace(own.begin(), own.end(), '$', '?');
      errno = 0;
      Check(sqlite3_prepare_v3(handle_.get(), own.c_str(), -1, SQLITE_PREPARE_PERSISTENT,
                               &statement->handle, nullptr));
      if (HasFailed()) return nullptr;
    }
    statement->is_running = true;
    return statement;
  }

  std::string_view ColumnsQuery() const override {
    return "SELECT t.name, c.name, c.type FROM sqlite_master AS t, pragma_table_info(t.name) AS c "
           "WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY t.name, c.cid";
  }

  void Check(int code) {
    if (code != SQLITE_OK && code != SQLITE_DONE) Abort(ErrorOf(code, handle_.get(), path_));
  }

  const Handle handle_;  // First, as it must outlive the statements.
  const std::string path_;
  const Access access_;
  std::unordered_map<std::string_view, std::unique_ptr<Prepared>> statements_;
};

}  // namespace

bool MeansNoSpace(int error_number) {
  return error_number == ENOSPC || error_number == EDQUOT || error_number == EFBIG;
}

Error NoSpace(std::string_view path) {
  return {ErrorKind::kNoSpace,
          fmt::format("cannot write the ledger {}: the disk is full. Free some space or enlarge "
                      "the volume; what was recorded before is safe",
                      path)};
}

Status RecogniseSqlite(const std::string& path) {
  ASSIGN_OR_RETURN(const Handle handle, OpenFile(path, SQLITE_OPEN_READONLY));
  // A query could leave side files, and closing a descriptor of our own would drop the locks of
  // this process's other connections. So the header is read through SQLite's descriptor.
  sqlite3_file* file = nullptr;
  sqlite3_file_control(handle.get(), "main", SQLITE_FCNTL_FILE_POINTER, &file);
  sqlite3_int64 size = 0;
  if (file == nullptr || file->pMethods->xFileSize(file, &size) != SQLITE_OK) {
    return CannotOpen(path, handle.get());
  }
  if (size == 0) return {};
  std::array<char, 100> bytes{};
  file->pMethods->xRead(file, bytes.data(), bytes.size(), 0);
  const std::string_view header(bytes.data(), bytes.size());
  if (!header.starts_with("SQLite format 3")) {
    return Fail("{} is not a ledger, nor any SQLite database. Name another file", path);
  }
  if (header.substr(kMarkOffset, kMark.size()) != kMark) {
    return Fail("{} is another program's database, not a ledger. Name another file", path);
  }
  // SQLite would read the rest of a page as zeros. A full disk leaves one whose whole is in the
  // log.
  constexpr int kSmallestPage = 512;
  std::error_code absent;
  const bool has_log = std::filesystem::file_size(path + "-wal", absent) > 0 && !absent;
  if (size % kSmallestPage != 0 && !has_log) return Failure(Damaged(path));
  return {};
}

Result<std::unique_ptr<Connection>> OpenSqlite(const std::string& path, Access access) {
  ASSIGN_OR_RETURN(Handle handle, OpenFile(path, access == Access::kRead ? SQLITE_OPEN_READONLY
                                                                         : SQLITE_OPEN_READWRITE));
  auto connection = std::make_unique<Sqlite>(std::move(handle), path, access);
  RETURN_IF_ERROR(connection->Configure());
  return connection;
}

Status CheckSqlite(const std::string& path) {
  ASSIGN_OR_RETURN(const Handle handle, OpenFile(path, SQLITE_OPEN_READONLY));
  return CheckPages(handle.get(), path, path);
}

Status CopySqlite(const std::string& path, const std::string& copy) {
  ASSIGN_OR_RETURN(const Handle from, OpenFile(path, SQLITE_OPEN_READONLY));
  ASSIGN_OR_RETURN(const Handle to, OpenFile(copy, SQLITE_OPEN_READWRITE));
  errno = 0;
  sqlite3_backup* backup = sqlite3_backup_init(to.get(), "main", from.get(), "main");
  int code = backup != nullptr ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(to.get());
  sqlite3_backup_finish(backup);
  if (code == SQLITE_DONE) {
    code = sqlite3_exec(to.get(), "PRAGMA journal_mode = DELETE", nullptr, nullptr, nullptr);
  }
  if (code != SQLITE_OK) {
    return Failure(ErrorOf(code, to.get(), code == SQLITE_CORRUPT ? path : copy));
  }
  // Pages are copied unread, so only this finds a copy that would be of no use.
  return CheckPages(to.get(), copy, path);
}

}  // namespace xpuview::ledger::sql
