#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "ledger/location.h"
#include "ledger/sql.h"

namespace xpuview::ledger {

// A ledger's database, with one connection that writes and a few that read. Thread-safe.
class Store {
 public:
  using Work = FunctionRef<void(sql::Connection&)>;

  // An empty location gives a database that has no name, and so leaves nothing behind.
  static Result<std::unique_ptr<Store>> Open(const std::string& location, bool read_only);
  ~Store();

  // For messages. Of a file, its path.
  const std::string& name() const { return name_; }
  // Absent for a file.
  const std::optional<PostgresUrl>& url() const { return url_; }
  // While PostgreSQL is known not to answer, no transaction waits for it.
  void NoteSilence(bool is_silent) { is_silent_ = is_silent; }
  // Of a file. Fails if it has a writer. A backup in a folder that cannot be written has none.
  Status KeepWritersOut();
  // From now on it is run first in each transaction that writes, which it may abort.
  void GuardWrites(std::function<void(sql::Connection&)> guard);

  // Each runs the work in one transaction.
  Status Read(Work work);
  Status Write(Work work);

 private:
  Store() = default;
  Status OpenNameless();
  Status OpenForWriting();
  Result<std::unique_ptr<sql::Connection>> TakeReader();

  std::string name_;
  std::optional<PostgresUrl> url_;
  bool is_read_only_ = false;
  std::atomic<bool> is_silent_ = false;
  int lock_ = -1;  // A descriptor, whose lock keeps other writers out.

  std::mutex writer_mutex_;
  std::unique_ptr<sql::Connection> writer_;  // Null when read-only.
  std::function<void(sql::Connection&)> guard_;

  std::mutex readers_mutex_;
  std::condition_variable reader_returned_;
  std::vector<std::unique_ptr<sql::Connection>> idle_readers_;  // The warmest last.
  std::size_t readers_ = 0;
};

}  // namespace xpuview::ledger
