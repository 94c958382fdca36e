// The little that the ledger needs of a database. Statements are written in the SQL that SQLite
// and PostgreSQL share, with parameters $1, $2; all that differs is behind this header.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/result.h"
#include "base/string_map.h"

namespace xpuview::ledger::sql {

class Connection;
struct Statement;
// A column of the current row.
struct Cell {
  void* native;
};

// An enumeration needs a LastOf beside it, so that a number beyond that is refused.
template <typename T>
concept Whole = std::is_integral_v<T> || std::is_enum_v<T>;

// A statement that is running. It must not outlive its connection.
class Rows {
 public:
  Rows(Rows&& other) noexcept
      : connection_(other.connection_), statement_(std::exchange(other.statement_, nullptr)) {}
  ~Rows();

  // Reads the next row's columns, in order. False, with the values untouched, when there is none.
  template <typename... Values>
  bool Next(Values&... values) {
    if (!Step()) return false;
    [[maybe_unused]] int column = 0;
    (Get(At(column++), values), ...);
    return true;
  }

 private:
  friend class Connection;
  Rows(Connection* connection, Statement* statement)
      : connection_(connection), statement_(statement) {}

  bool Step();
  void NoteDamage() const;
  Cell At(int column) const;
  static bool IsNull(Cell cell);
  static void Get(Cell cell, std::int64_t& value);
  static void Get(Cell cell, double& value);
  static void Get(Cell cell, std::string_view& value);  // Valid until the next row.
  static void Get(Cell cell, std::string& value);
  void Get(Cell cell, StringMap& value) const;
  template <Whole T>
  void Get(Cell cell, T& value) const {
    std::int64_t number = 0;
    Get(cell, number);
    if constexpr (std::is_enum_v<T>) {
      if (number < 0 || number > static_cast<std::int64_t>(LastOf(T{}))) return NoteDamage();
    }
    value = static_cast<T>(number);
  }
  template <typename T>
  void Get(Cell cell, std::optional<T>& value) const {
    value.reset();
    if (!IsNull(cell)) Get(cell, value.emplace());
  }

  void Bind(int place, std::nullopt_t);
  void Bind(int place, std::int64_t value);
  void Bind(int place, double value);
  void Bind(int place, std::string_view value);
  void Bind(int place, const StringMap& value);  // As a JSON object.
  template <Whole T>
  void Bind(int place, T value) {
    Bind(place, static_cast<std::int64_t>(value));
  }
  template <typename T>
  void Bind(int place, const std::optional<T>& value) {
    value ? Bind(place, *value) : Bind(place, std::nullopt);
  }

  Connection* connection_;
  Statement* statement_;  // Null once it has failed or ended.
};

enum class Access : std::uint8_t { kRead, kWrite, kWriteUnsynced };

// Not thread-safe. After a statement has failed, the rest of its transaction does nothing and finds
// no rows, and End reports the failure. So only End needs checking.
class Connection {
 public:
  // The file must exist. An empty one is claimed, if it is opened for writing.
  static Result<std::unique_ptr<Connection>> Open(const std::string& path, Access access);
  // Fails for a file that is neither empty nor a ledger, and neither changes nor locks it.
  static Status Recognise(const std::string& path);
  ~Connection();

  void Begin();
  // Commits, or rolls back and says why.
  Status End();
  // Makes the transaction fail, unless it already has.
  void Abort(Error error);
  void AbortAsDamaged();

  template <typename... Values>
  Rows Query(std::string_view text, const Values&... values) {
    Rows rows(this, Prepare(text));
    [[maybe_unused]] int place = 0;
    (rows.Bind(++place, values), ...);
    return rows;
  }
  template <typename... Values>
  void Run(std::string_view text, const Values&... values) {
    Query(text, values...).Next();
  }
  // The first column of the first row. Absent for no row, or NULL.
  template <typename... Values>
  std::optional<std::int64_t> Number(std::string_view text, const Values&... values) {
    std::optional<std::int64_t> number;
    Query(text, values...).Next(number);
    return number;
  }

  // Runs one statement of a migration.
  void Define(std::string_view text);
  bool HasTables();

 private:
  friend class Rows;
  struct Native;
  explicit Connection(std::unique_ptr<Native> native);
  Statement* Prepare(std::string_view text);
  void Check(int code);

  std::unique_ptr<Native> native_;
  std::optional<Error> failure_;
};

// The error for a write to `path` that found no room.
Error NoSpace(std::string_view path);
bool MeansNoSpace(int error_number);

}  // namespace xpuview::ledger::sql
