// The ledger's SQL on PostgreSQL.
#pragma once

#include <atomic>

#include "base/time.h"
#include "ledger/location.h"
#include "ledger/sql.h"

namespace xpuview::ledger::sql {

// It connects when a transaction begins, and again after the server has gone. While the server
// cannot be reached, or is silent for `patience`, transactions fail with kNotReady. The server
// ends one that writes and is left idle for that long.
// They also fail, at once, while `is_silent` is set. It must outlive the connection.
std::unique_ptr<Connection> OpenPostgres(PostgresUrl url, Access access, Milliseconds patience,
                                         const std::atomic<bool>* is_silent = nullptr);

}  // namespace xpuview::ledger::sql
