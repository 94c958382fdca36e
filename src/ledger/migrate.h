// Brings a ledger's tables to the version that this program knows.
#pragma once

#include "ledger/schema.h"
#include "ledger/store.h"

namespace xpuview::ledger {

// A file is backed up as FILE.vN.bak, and PostgreSQL's tables in the schema SCHEMA_vN.
enum class Backup : std::uint8_t { kFirst, kNone };

// Runs those that the store lacks, all or none.
Status Migrate(Store& store, Migrations migrations, Backup backup = Backup::kFirst);
// Fails unless the store has had the first of those, and no others. Later ones only add tables.
Result<std::int64_t> CheckVersion(Store& store, Migrations migrations);

std::int64_t VersionOf(sql::Connection& db);
Error TooNew(std::string_view name, std::int64_t version, Migrations migrations);

}  // namespace xpuview::ledger
