#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <unordered_map>

#include "base/json.h"
#include "base/json_syntax.h"
#include "base/text.h"
#include "ledger/sql.h"

namespace xpuview::ledger::sql {

struct Statement {
  ~Statement() { sqlite3_finalize(handle); }
  std::string text;
  sqlite3_stmt* handle = nullptr;
  bool is_running = false;
  std::unique_ptr<Statement> twin;  // For a second run within the first.
};

struct Connection::Native {
  ~Native() {
    statements.clear();
    sqlite3_close(handle);
  }
  sqlite3* handle = nullptr;
  std::string path;
  Access access = Access::kRead;
  std::unordered_map<std::string_view, std::unique_ptr<Statement>> statements;
  JsonParser parser;
};

namespace {

// SQLite's application ID, and where a file's header has it.
constexpr std::string_view kMark = "xpuv";
constexpr std::int64_t kMarkAsNumber = 0x78707576;
constexpr std::size_t kMarkOffset = 68;

// A path that starts with `file:`, or is `:memory:`, would mean something else to SQLite.
int OpenFile(const std::string& path, int flags, sqlite3** handle) {
  // Or every allocation of every connection would take one lock.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  const std::string plain = path.starts_with('/') ? path : "./" + path;
  return sqlite3_open_v2(plain.c_str(), handle, flags | SQLITE_OPEN_NOMUTEX, nullptr);
}

// Reading it is safe without a lock, as no two threads share a connection.
sqlite3_value* ValueOf(Cell cell) { return static_cast<sqlite3_value*>(cell.native); }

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

Rows::~Rows() {
  if (statement_ == nullptr) return;
  sqlite3_reset(statement_->handle);
  statement_->is_running = false;
}

bool Rows::Step() {
  if (statement_ == nullptr || connection_->failure_) return false;
  errno = 0;
  const int code = sqlite3_step(statement_->handle);
  if (code == SQLITE_ROW) return true;
  connection_->Check(code);
  sqlite3_reset(statement_->handle);
  std::exchange(statement_, nullptr)->is_running = false;
  return false;
}

void Rows::NoteDamage() const { connection_->AbortAsDamaged(); }

Cell Rows::At(int column) const { return {sqlite3_column_value(statement_->handle, column)}; }

bool Rows::IsNull(Cell cell) { return sqlite3_value_type(ValueOf(cell)) == SQLITE_NULL; }

void Rows::Get(Cell cell, std::int64_t& value) { value = sqlite3_value_int64(ValueOf(cell)); }

void Rows::Get(Cell cell, double& value) { value = sqlite3_value_double(ValueOf(cell)); }

void Rows::Get(Cell cell, std::string_view& value) {
  // Asked for as text, it would be copied to gain a terminator.
  const void* bytes = sqlite3_value_blob(ValueOf(cell));
  const auto size = static_cast<std::size_t>(sqlite3_value_bytes(ValueOf(cell)));
  value = bytes == nullptr ? "" : std::string_view(static_cast<const char*>(bytes), size);
}

void Rows::Get(Cell cell, std::string& value) {
  std::string_view text;
  Get(cell, text);
  value = text;
}

void Rows::Get(Cell cell, StringMap& value) const {
  std::string_view text;
  Get(cell, text);
  value = {};
  if (text == "{}") return;
  const Result<Json> object = connection_->native_->parser.Parse(text);
  if (!object) return NoteDamage();
  std::vector<StringMap::Entry> entries;
  entries.reserve(8);
  object->ForEachMember([&](std::string_view key, Json member) {
    entries.emplace_back(key, member.StringOrEmpty());
  });
  value = StringMap(std::move(entries));
}

void Rows::Bind(int place, std::nullopt_t) {
  if (statement_ != nullptr) connection_->Check(sqlite3_bind_null(statement_->handle, place));
}

void Rows::Bind(int place, std::int64_t value) {
  if (statement_ == nullptr) return;
  connection_->Check(sqlite3_bind_int64(statement_->handle, place, value));
}

void Rows::Bind(int place, double value) {
  if (statement_ == nullptr) return;
  connection_->Check(sqlite3_bind_double(statement_->handle, place, value));
}

void Rows::Bind(int place, std::string_view value) {
  if (statement_ == nullptr) return;
  // A null pointer would bind NULL.
  const char* bytes = value.empty() ? "" : value.data();
  connection_->Check(sqlite3_bind_text64(statement_->handle, place, bytes, value.size(),
                                         SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Rows::Bind(int place, const StringMap& value) {
  std::string text = "{";
  for (const auto& [key, member] : value.Entries()) {
    if (text.size() > 1) text += ',';
    AppendJsonString(text, key);
    text += ':';
    AppendJsonString(text, member);
  }
  Bind(place, text + '}');
}

Connection::Connection(std::unique_ptr<Native> native) : native_(std::move(native)) {}
Connection::~Connection() = default;

Status Connection::Recognise(const std::string& path) {
  Native native;
  if (OpenFile(path, SQLITE_OPEN_READONLY, &native.handle) != SQLITE_OK) {
    return CannotOpen(path, native.handle);
  }
  // A query could leave side files, and closing a descriptor of our own would drop the locks of
  // this process's other connections. So the header is read through SQLite's descriptor.
  sqlite3_file* file = nullptr;
  sqlite3_file_control(native.handle, "main", SQLITE_FCNTL_FILE_POINTER, &file);
  sqlite3_int64 size = 0;
  if (file == nullptr || file->pMethods->xFileSize(file, &size) != SQLITE_OK) {
    return CannotOpen(path, native.handle);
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

Result<std::unique_ptr<Connection>> Connection::Open(const std::string& path, Access access) {
  auto native = std::make_unique<Native>();
  native->path = path;
  native->access = access;
  const int flags = access == Access::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
  if (OpenFile(path, flags, &native->handle) != SQLITE_OK) return CannotOpen(path, native->handle);
  sqlite3_busy_timeout(native->handle, 5000);
  std::unique_ptr<Connection> connection(new Connection(std::move(native)));
  // The kernel's cache serves the rest, and does not count as our memory.
  connection->Run(access == Access::kRead ? "PRAGMA cache_size = -1500"
                                          : "PRAGMA cache_size = -3000");
  connection->Run("PRAGMA temp_store = MEMORY");
  if (access != Access::kRead) {
    connection->Run(access == Access::kWrite ? "PRAGMA synchronous = FULL"
                                             : "PRAGMA synchronous = OFF");
    // Before the log is turned on, so that the mark is in the file itself, where Recognise looks.
    if (connection->Number("PRAGMA application_id") == 0) {
      connection->Run(fmt::format("PRAGMA application_id = {}", kMarkAsNumber));
    }
    std::string mode;
    connection->Query("PRAGMA journal_mode = WAL").Next(mode);
    connection->Run("PRAGMA journal_size_limit = 16777216");
    if (mode != "wal" && !connection->failure_) {
      return Fail("the file system of {} cannot keep a write-ahead log. Use a local disk", path);
    }
  }
  connection->HasTables();  // Any read opens the log.
  if (connection->failure_) return Failure(*connection->failure_);
  return connection;
}

void Connection::Begin() { Run(native_->access == Access::kRead ? "BEGIN" : "BEGIN IMMEDIATE"); }

Status Connection::End() {
  Run("COMMIT");
  if (!failure_) return {};
  if (sqlite3_get_autocommit(native_->handle) == 0) {
    sqlite3_exec(native_->handle, "ROLLBACK", nullptr, nullptr, nullptr);
  }
  return Failure(*std::exchange(failure_, std::nullopt));
}

void Connection::Abort(Error error) {
  if (!failure_) failure_ = std::move(error);
}

void Connection::AbortAsDamaged() { Abort(Damaged(native_->path)); }

void Connection::Define(std::string_view text) {
  // Either way, the table is then stored in the order of its key, with no second tree.
  std::string own(text);
  if (const std::size_t at = own.find("BIGINT PRIMARY KEY"); at != std::string::npos) {
    own.replace(at, std::strlen("BIGINT"), "INTEGER");
  } else if (Contains(own, "PRIMARY KEY")) {
    own += " WITHOUT ROWID";
  }
  errno = 0;
  if (!failure_) Check(sqlite3_exec(native_->handle, own.c_str(), nullptr, nullptr, nullptr));
}

bool Connection::HasTables() { return Number("SELECT COUNT(*) FROM sqlite_master") > 0; }

Statement* Connection::Prepare(std::string_view text) {
  if (failure_) return nullptr;
  auto found = native_->statements.find(text);
  if (found == native_->statements.end()) {
    auto made = std::make_unique<Statement>();
    made->text = text;
    const std::string_view key = made->text;
    found = native_->statements.emplace(key, std::move(made)).first;
  }
  Statement* statement = found->second.get();
  while (statement->is_running) {
    if (!statement->twin) statement->twin = std::make_unique<Statement>();
    statement = statement->twin.get();
  }
  if (statement->handle == nullptr) {
    // SQLite would number $2 and $1 in their order of appearance.
    std::string own(text);
    std::replace(own.begin(), own.end(), '$', '?');
    errno = 0;
    Check(sqlite3_prepare_v3(native_->handle, own.c_str(), -1, SQLITE_PREPARE_PERSISTENT,
                             &statement->handle, nullptr));
    if (failure_) return nullptr;
  }
  statement->is_running = true;
  return statement;
}

void Connection::Check(int code) {
  if (code == SQLITE_OK || code == SQLITE_DONE) return;
  // SQLite keeps no error number for a commit that fails.
  const int cause = errno;
  const bool is_system = code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
  if (code == SQLITE_FULL || (is_system && MeansNoSpace(cause))) {
    return Abort(NoSpace(native_->path));
  }
  if (code == SQLITE_CORRUPT) return AbortAsDamaged();
  const bool is_latest = sqlite3_errcode(native_->handle) == code;
  Abort({ErrorKind::kFailed,
         fmt::format("the ledger {}: {}", native_->path,
                     is_latest ? sqlite3_errmsg(native_->handle) : sqlite3_errstr(code))});
}

}  // namespace xpuview::ledger::sql
