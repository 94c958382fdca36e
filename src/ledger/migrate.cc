#include "ledger/migrate.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "ledger/files.h"
#include "ledger/sqlite.h"

namespace xpuview::ledger {
namespace {

bool HasTable(const std::vector<sql::Table>& tables, std::string_view name) {
  return std::any_of(tables.begin(), tables.end(),
                     [&](const sql::Table& table) { return table.name == name; });
}

// 0 for a database without tables.
std::int64_t VersionOfAny(sql::Connection& db, const Store& store) {
  const std::vector<sql::Table> tables = db.Tables();
  // PostgreSQL shows no tables of a schema that the user may not use.
  if (tables.empty() && store.url() &&
      db.Number("SELECT 1 FROM pg_namespace WHERE nspname = $1 AND NOT "
                "has_schema_privilege(oid, 'USAGE')",
                store.url()->schema)) {
    db.Abort(Fail("this user may not use the schema {} of {}. Grant USAGE on it and rights on its "
                  "tables, or name another with ?schema=NAME",
                  store.url()->schema, store.name())
                 .value());
  }
  if (tables.empty()) return 0;
  if (store.url() && !(HasTable(tables, "migrations") && HasTable(tables, "card_spans"))) {
    db.Abort(Fail("the schema {} of {} has another program's tables, not a ledger. Name another "
                  "with ?schema=NAME",
                  store.url()->schema, store.name())
                 .value());
  }
  return VersionOf(db);
}

Status BackUpFile(const std::string& path, const std::string& copy) {
  ASSIGN_OR_RETURN(const ScratchFile scratch, ScratchFile::Beside(copy));
  RETURN_IF_ERROR(sql::CopySqlite(path, scratch.path()));
  return scratch.KeepAs(copy);
}

// Returns where the backup is. The transaction has written nothing yet.
std::string BackUp(sql::Connection& db, const Store& store, std::int64_t version) {
  if (!store.url()) {
    std::string copy = fmt::format("{}.v{}.bak", store.name(), version);
    if (const Status copied = BackUpFile(store.name(), copy); !copied) {
      db.Abort(Within("the ledger is backed up before it is migrated", copied.error()).value());
    }
    return copy;
  }
  const std::string schema = fmt::format("{}_v{}", store.url()->schema, version);
  const std::vector<sql::Table> tables = db.Tables();
  // Each write of a server begins by reading it.
  if (HasTable(tables, "leaders")) db.Define("LOCK TABLE leaders");
  db.Define(fmt::format("CREATE SCHEMA {}", schema));
  for (const sql::Table& table : tables) {
    db.Define(
        fmt::format(R"(CREATE TABLE {0}."{1}" (LIKE "{1}" INCLUDING ALL))", schema, table.name));
    db.Define(fmt::format(R"(INSERT INTO {0}."{1}" SELECT * FROM "{1}")", schema, table.name));
  }
  return "the schema " + schema;
}

}  // namespace

Error TooNew(std::string_view name, std::int64_t version, Migrations migrations) {
  return Fail("the ledger {} has version {}, and this xpuview knows only up to {}. Upgrade xpuview",
              name, version, migrations.size())
      .value();
}

std::int64_t VersionOf(sql::Connection& db) {
  return db.Number("SELECT MAX(version) FROM migrations").value_or(0);
}

Status Migrate(Store& store, Migrations migrations, Backup backup) {
  std::string place;
  RETURN_IF_ERROR(store.Write([&](sql::Connection& db) {
    db.LockSchema();
    std::int64_t version = VersionOfAny(db, store);
    if (version > std::ssize(migrations)) db.Abort(TooNew(store.name(), version, migrations));
    if (version == std::ssize(migrations) || db.HasFailed()) return;
    if (version > 0 && backup == Backup::kFirst) place = BackUp(db, store, version);
    db.Define("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)");
    for (; version < std::ssize(migrations); ++version) {
      for (const std::string_view statement : Split(migrations[version], ';')) {
        if (!Trim(statement).empty()) db.Define(Trim(statement));
      }
      db.Run("INSERT INTO migrations (version) VALUES ($1)", version + 1);
    }
  }));
  if (!place.empty()) {
    Log(xpuview::Level::kInfo, "migrated the ledger",
        {{"version", std::to_string(migrations.size())}, {"backup", place}});
  }
  return {};
}

Result<std::int64_t> CheckVersion(Store& store, Migrations migrations) {
  std::int64_t version = 0;
  RETURN_IF_ERROR(store.Read([&](sql::Connection& db) { version = VersionOfAny(db, store); }));
  if (version > std::ssize(migrations)) return Failure(TooNew(store.name(), version, migrations));
  if (version == 0) return Fail("{} holds no ledger yet. `xpuview serve` writes one", store.name());
  return version;
}

}  // namespace xpuview::ledger
