// A connection to PostgreSQL on which commands are queued, so that those whose rows nobody reads
// cost no round trip.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/time.h"
#include "ledger/location.h"
#include "ledger/sql.h"

struct pg_conn;
struct pg_result;

namespace xpuview::ledger::sql {

class PostgresParameters {
 public:
  void Add(const Value& value);
  // The same for equal values, and for no others.
  std::string Key() const;

 private:
  friend class PostgresLink;
  std::vector<unsigned> types_;
  std::vector<std::optional<std::string>> bytes_;
};

class PostgresRows {
 public:
  explicit PostgresRows(pg_result* result = nullptr);

  int size() const;
  // The text is valid while the rows are, and until `room` is used again.
  Value At(int row, int column, Value::Type type, std::string& room) const;

 private:
  std::shared_ptr<pg_result> result_;
};

// Not thread-safe.
class PostgresLink {
 public:
  struct Patience {
    Milliseconds longest = 0;                        // For which the server may be silent.
    const std::atomic<bool>* has_run_out = nullptr;  // On another link.

    bool IsOver() const { return has_run_out != nullptr && *has_run_out; }
  };

  static Result<std::unique_ptr<PostgresLink>> Connect(const PostgresUrl& url, Patience patience);
  ~PostgresLink();

  // False once it has broken, or the server has closed it while it was idle.
  bool IsSound();
  // A command that `recurs` is planned once.
  void Queue(const std::string& text, const PostgresParameters& parameters = {},
             bool recurs = true);
  std::size_t queued() const { return awaited_.size(); }
  // Runs what is queued, and gives each command's rows, or the first error.
  Result<std::vector<PostgresRows>> Await();

 private:
  PostgresLink(pg_conn* handle, std::string name, Patience patience)
      : handle_(handle), name_(std::move(name)), patience_(patience) {}
  Result<pg_result*> NextResult();
  Failure Break(std::string_view cause);
  Error ErrorOf(const pg_result* result) const;

  pg_conn* const handle_;
  const std::string name_;
  const Patience patience_;
  bool is_broken_ = false;
  std::unordered_map<std::string, std::string> plans_;  // Their names, by types and text.
  std::size_t last_plan_ = 0;
  // For each queued command, the plan that it makes, if any.
  std::vector<std::string> awaited_;
};

}  // namespace xpuview::ledger::sql
