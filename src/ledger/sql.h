// The little that the ledger needs of a database. Statements are written in the SQL that SQLite
// and PostgreSQL share, with parameters $1, $2; all that differs is behind this header.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/function_ref.h"
#include "base/result.h"
#include "base/string_map.h"

namespace xpuview {
class JsonParser;
}

namespace xpuview::ledger::sql {

class Connection;

// A parameter, or a column of the current row. Of NULL, all members are empty.
struct Value {
  enum class Type : std::uint8_t { kAny, kWhole, kReal, kText };
  Type type = Type::kAny;
  bool is_null = true;
  std::int64_t whole = 0;
  double real = 0;
  std::string_view text;
};

// One run of a statement, as an engine does it. It tells failures to its connection.
class Statement {
 public:
  virtual ~Statement() = default;
  // In order from 1. The text is copied.
  virtual void Bind(int place, const Value& value) = 0;
  virtual bool Step() = 0;
  // The text is valid until the next step.
  virtual Value Read(int column, Value::Type type) = 0;
  // It is the connection's again.
  virtual void Finish() = 0;
};

// An enumeration needs a LastOf beside it, so that a number beyond that is refused.
template <typename T>
concept Whole = std::is_integral_v<T> || std::is_enum_v<T>;

// A statement that is running. It must not outlive its transaction.
class Rows {
 public:
  Rows(Rows&& other) noexcept
      : connection_(other.connection_), statement_(std::exchange(other.statement_, nullptr)) {}
  ~Rows();

  // Reads the next row's columns, in order. False, with the values untouched, when there is none.
  // A string_view is valid until the next row.
  template <typename... Values>
  bool Next(Values&... values) {
    if (!Step()) return false;
    [[maybe_unused]] int column = 0;
    (Get(statement_->Read(column++, TypeOf(&values)), values), ...);
    return true;
  }
  // The same for columns that are known only at run time, each as the type that its value has.
  bool NextInto(std::span<Value> values);

 private:
  friend class Connection;
  Rows(Connection* connection, Statement* statement)
      : connection_(connection), statement_(statement) {}

  template <typename T>
  static constexpr Value::Type TypeOf(const T* /*any*/) {
    return Whole<T>                      ? Value::Type::kWhole
           : std::is_floating_point_v<T> ? Value::Type::kReal
                                         : Value::Type::kText;
  }
  template <typename T>
  static constexpr Value::Type TypeOf(const std::optional<T>* /*any*/) {
    return TypeOf(static_cast<const T*>(nullptr));
  }

  bool Step();
  void NoteDamage() const;
  static void Get(const Value& cell, double& value) { value = cell.real; }
  static void Get(const Value& cell, std::string_view& value) { value = cell.text; }
  static void Get(const Value& cell, std::string& value) { value = cell.text; }
  void Get(const Value& cell, StringMap& value) const;
  template <Whole T>
  void Get(const Value& cell, T& value) const {
    if constexpr (std::is_enum_v<T>) {
      if (cell.whole < 0 || cell.whole > static_cast<std::int64_t>(LastOf(T{}))) {
        return NoteDamage();
      }
    }
    value = static_cast<T>(cell.whole);
  }
  template <typename T>
  void Get(const Value& cell, std::optional<T>& value) const {
    value.reset();
    if (!cell.is_null) Get(cell, value.emplace());
  }

  void Bind(int place, const Value& value);
  void Bind(int place, std::nullopt_t) { Bind(place, Value{}); }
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
    value ? Bind(place, *value) : Bind(place, Value{TypeOf(&value)});
  }

  Connection* connection_;
  Statement* statement_;  // Null once it has failed or ended.
};

enum class Access : std::uint8_t { kRead, kWrite, kWriteUnsynced };

struct Table {
  struct Column {
    std::string name;
    Value::Type type = Value::Type::kAny;
  };
  std::string name;
  std::vector<Column> columns;
};

// Queries whose rows are kept at one time. Any others cost their round trip.
inline constexpr std::size_t kMostRehearsed = 2048;

// Not thread-safe. After a statement has failed, the rest of its transaction does nothing and finds
// no rows, and End reports the failure. So only End needs checking.
class Connection {
 public:
  virtual ~Connection();

  // One that reads sees the database as it was at its first statement.
  virtual void Begin() = 0;
  // Commits, or rolls back and says why.
  virtual Status End() = 0;
  // Makes the transaction fail, unless it already has.
  void Abort(Error error);
  virtual void AbortAsDamaged() = 0;
  bool HasFailed() const { return failure_.has_value(); }

  template <typename... Values>
  Rows Query(std::string_view text, const Values&... values) {
    Rows rows(this, failure_ ? nullptr : Start(text));
    [[maybe_unused]] int place = 0;
    (rows.Bind(++place, values), ...);
    return rows;
  }
  template <typename... Values>
  void Run(std::string_view text, const Values&... values) {
    Query(text, values...).Next();
  }
  void RunWith(std::string_view text, std::span<const Value> values);
  // The first column of the first row. Absent for no row, or NULL.
  template <typename... Values>
  std::optional<std::int64_t> Number(std::string_view text, const Values&... values) {
    std::optional<std::int64_t> number;
    Query(text, values...).Next(number);
    return number;
  }

  // Where a query is a round trip, runs `reading` a few times, only to learn which queries it
  // makes, and sends those together. Their rows then serve until the next rehearsal, or the
  // transaction's end. In `reading`, a query finds no rows until they have come, so it must change
  // nothing. Returns how many queries are kept.
  virtual std::size_t Rehearse(FunctionRef<void()> /*reading*/) { return 0; }

  // Runs one statement of a migration.
  virtual void Define(std::string_view text) = 0;
  // Makes room for tables, and keeps others who would define them or add a cluster waiting until
  // this transaction ends.
  virtual void LockSchema() = 0;
  // The ledger's, by name.
  std::vector<Table> Tables();

 protected:
  Connection();
  // Null if it fails.
  virtual Statement* Start(std::string_view text) = 0;
  // Gives the table, name and type of each column, by table and then in order.
  virtual std::string_view ColumnsQuery() const = 0;
  Status TakeOutcome();

 private:
  friend class Rows;
  std::optional<Error> failure_;
  std::unique_ptr<JsonParser> parser_;
};

}  // namespace xpuview::ledger::sql
