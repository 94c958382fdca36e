// The ledger's SQL on a file.
#pragma once

#include "ledger/sql.h"

namespace xpuview::ledger::sql {

// The file must exist. An empty one is claimed, if it is opened for writing.
Result<std::unique_ptr<Connection>> OpenSqlite(const std::string& path, Access access);
// Fails for a file that is neither empty nor a ledger, and neither changes nor locks it.
Status RecogniseSqlite(const std::string& path);
// Reads every page. A query may pass over a damaged one, and only lack its rows.
Status CheckSqlite(const std::string& path);
// Writes the ledger as it is at one moment into an empty file, which then needs no side files.
// Its writer is not held up.
Status CopySqlite(const std::string& path, const std::string& copy);

// The error for a write to `path` that found no room.
Error NoSpace(std::string_view path);
bool MeansNoSpace(int error_number);

}  // namespace xpuview::ledger::sql
