// Copies of a whole ledger.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"

namespace xpuview::ledger {

// Writes the ledger, of either kind, as it is at one moment into an empty file, while its servers
// go on. The file is a ledger of the same version.
Status BackUpInto(const std::string& location, const std::string& file);

struct Moved {
  std::vector<std::string> clusters;
  std::int64_t jobs = 0;
  std::int64_t rows = 0;
  std::int64_t shortened = 0;  // Rows with text that is too long for PostgreSQL.
};

// Adds all that a file has to the ledger at `url`, or nothing. The file is left as it is, and no
// server may be writing to it. `cluster`, unless it is empty, is a new name for its only cluster.
// Refuses a damaged file, and a cluster whose name is taken.
Result<Moved> MoveToPostgres(const std::string& file, const std::string& url,
                             const std::string& cluster);

}  // namespace xpuview::ledger
