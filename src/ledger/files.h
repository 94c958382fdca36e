// The files that hold a ledger or its copy, which only their owner may read.
#pragma once

#include <memory>
#include <string>

#include "base/result.h"

namespace xpuview::ledger {

bool FileExists(const std::string& path);
// With its folders. One that is there is left as it is.
Status CreatePrivately(const std::string& path);
// With the cause that `errno` has.
Failure CannotCreate(const std::string& path);

// An empty file, which goes with the object, and SQLite's side files with it.
class ScratchFile {
 public:
  static Result<ScratchFile> InTemporaryFolder();
  static Result<ScratchFile> Beside(const std::string& path);
  // From now on they also go when SIGINT, SIGTERM or SIGHUP ends the process, which must have one
  // thread.
  static void RemoveAtEndSignals();
  ScratchFile(ScratchFile&& other) noexcept = default;
  ~ScratchFile();

  const std::string& path() const { return *path_; }
  // Gives it that name, in place of any file that has it, once it is on the disk.
  Status KeepAs(const std::string& path) const;

 private:
  explicit ScratchFile(std::string path);
  std::unique_ptr<const std::string> path_;  // It stays in place, for the signals' handler.
};

}  // namespace xpuview::ledger
