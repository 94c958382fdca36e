#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "ledger/sql.h"

namespace xpuview::ledger {

// A ledger's file, with one connection that writes and a few that read. Thread-safe.
class Store {
 public:
  using Work = FunctionRef<void(sql::Connection&)>;

  // An empty path gives a database that has no name, and so leaves nothing behind.
  static Result<std::unique_ptr<Store>> Open(const std::string& path, bool read_only);
  ~Store();

  // Each runs the work in one transaction.
  Status Read(Work work);
  Status Write(Work work);

 private:
  Store() = default;
  Status OpenNameless();
  Status OpenForWriting();
  Result<std::unique_ptr<sql::Connection>> TakeReader();

  std::string path_;
  int lock_ = -1;  // A descriptor, whose lock keeps other writers out.

  std::mutex writer_mutex_;
  std::unique_ptr<sql::Connection> writer_;  // Null when read-only.

  std::mutex readers_mutex_;
  std::condition_variable reader_returned_;
  std::vector<std::unique_ptr<sql::Connection>> idle_readers_;  // The warmest last.
  std::size_t readers_ = 0;
};

}  // namespace xpuview::ledger
