#include "ledger/transfer.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "ledger/files.h"
#include "ledger/long_keys.h"
#include "ledger/migrate.h"
#include "ledger/scope.h"
#include "ledger/sqlite.h"

namespace xpuview::ledger {
namespace {

// The columns that hold a row's ID, where they are numbers.
constexpr std::array<std::string_view, 10> kIdColumns = {
    "id", "last_id", "job", "pod", "node", "card", "model", "tags", "worker", "fault"};

// What a cluster is called where it goes.
struct Identity {
  Id id = 0;
  std::string name;
};
using Identities = std::map<Id, Identity>;  // By its ID where it comes from.

// Such as `job/17`, `fault 17` and `request/0/team/order`, which has the cluster's own ID.
std::string ShiftSubject(std::string_view subject, Id from, Id to) {
  const std::size_t start = std::min(subject.find_first_of("/ "), subject.size() - 1) + 1;
  const std::size_t end = std::min(subject.find('/', start), subject.size());
  const std::optional<Id> id = ParseInt(subject.substr(start, end - start));
  if (!id) return std::string(subject);
  const Id shifted = end < subject.size() ? to : *id + (to - from) * (Id{1} << kIdBits);
  return fmt::format("{}{}{}", subject.substr(0, start), shifted, subject.substr(end));
}

// Puts a row into the range of IDs that its cluster has where it goes. `room` keeps new text.
bool Renumber(const sql::Table& table, const Identities& identities, std::span<sql::Value> row,
              std::string& room) {
  const bool is_clusters = table.name == "clusters";
  std::size_t own = 0;
  while (own < row.size() && table.columns[own].name != (is_clusters ? "id" : "cluster")) ++own;
  const auto identity = own < row.size() ? identities.find(row[own].whole) : identities.end();
  if (identity == identities.end()) return false;
  const Id from = identity->first;
  const Id to = row[own].whole = identity->second.id;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const std::string& column = table.columns[i].name;
    sql::Value& value = row[i];
    if (is_clusters && column == "name") value.text = identity->second.name;
    if (from == to || i == own) continue;
    if (table.name == "outbox" && column == "subject" && !value.text.empty()) {
      value.text = room = ShiftSubject(value.text, from, to);
    } else if (value.type == sql::Value::Type::kWhole && (value.whole > 0 || is_clusters) &&
               std::count(kIdColumns.begin(), kIdColumns.end(), column) > 0) {
      value.whole += (to - from) * (Id{1} << kIdBits);
    }
  }
  return true;
}

void CopyTable(const sql::Table& table, const Identities& identities, sql::Connection& from,
               sql::Connection& to, bool shortens, Moved& moved) {
  std::vector<std::string> names;
  std::vector<std::string> places;
  std::vector<sql::Value> row;
  for (const sql::Table::Column& column : table.columns) {
    names.push_back(column.name);
    places.push_back(fmt::format("${}", names.size()));
    row.push_back({column.type});
  }
  const std::string insert = fmt::format("INSERT INTO {} ({}) VALUES ({})", table.name,
                                         Join(names, ", "), Join(places, ", "));
  sql::Rows rows = from.Query(fmt::format("SELECT {} FROM {}", Join(names, ", "), table.name));
  for (std::deque<std::string> rooms; !to.HasFailed() && rows.NextInto(row); rooms.clear()) {
    if (!Renumber(table, identities, row, rooms.emplace_back())) from.AbortAsDamaged();
    const Fit fit = shortens ? ShortenKeys(table, row, rooms) : Fit::kWhole;
    moved.shortened += fit != Fit::kWhole;
    if (fit == Fit::kDropped) continue;
    to.RunWith(insert, row);
    ++moved.rows;
    moved.jobs += table.name == "jobs";
  }
}

// Each keeps its ID, and with it those of its rows, unless that is taken.
Identities Settle(sql::Connection& from, sql::Connection& to, const std::string& new_name,
                  const Store& target) {
  Identities identities;
  sql::Rows rows = from.Query("SELECT id, name FROM clusters");
  for (Identity known; rows.Next(known.id, known.name);) identities[known.id] = known;
  if (!new_name.empty() && identities.size() != 1) {
    to.Abort(FailAs(ErrorKind::kUsage, "the file has {}, so --cluster-name cannot rename one",
                    Plural(identities.size(), "cluster"))
                 .value());
  }
  Id last = to.Number("SELECT MAX(id) FROM clusters").value_or(0);
  if (!identities.empty()) last = std::max(last, identities.rbegin()->first);
  for (auto& [id, identity] : identities) {
    if (!new_name.empty()) identity.name = new_name;
    if (to.Number("SELECT 1 FROM clusters WHERE name = $1", identity.name)) {
      to.Abort(Fail("the ledger {} has a cluster named '{}' already, so nothing was moved. To "
                    "restore a backup, name an empty schema with ?schema=NAME{}",
                    target.name(), Excerpt(identity.name),
                    identities.size() > 1
                        ? ""
                        : ". If this is another cluster, give it a name with --cluster-name")
                   .value());
    }
    if (to.Number("SELECT 1 FROM clusters WHERE id = $1", id)) identity.id = ++last;
  }
  return identities;
}

void RefuseSecondCopy(sql::Connection& from, sql::Connection& to, const Store& target) {
  sql::Rows rows = from.Query("SELECT message FROM outbox");
  for (std::string message; rows.Next(message);) {
    if (!to.Number("SELECT 1 FROM outbox WHERE message = $1", message)) continue;
    return to.Abort(Fail("the ledger {} has this file's waiting webhooks, so the file was moved "
                         "there before. Nothing was moved now",
                         target.name())
                        .value());
  }
}

// Both have the same version.
Result<Moved> CopyRows(Store& source, Store& target, const std::string& new_name) {
  Moved moved;
  RETURN_IF_ERROR(target.Write([&](sql::Connection& to) {
    to.LockSchema();
    const Status read = source.Read([&](sql::Connection& from) {
      const Identities identities = Settle(from, to, new_name, target);
      for (const auto& entry : identities) moved.clusters.push_back(entry.second.name);
      RefuseSecondCopy(from, to, target);
      const std::vector<sql::Table> offered = from.Tables();
      for (const sql::Table& table : to.Tables()) {
        // A table that only one has is `leaders`, or the user's own.
        const bool is_shared = std::ranges::count(offered, table.name, &sql::Table::name) > 0;
        if (!is_shared || table.name == "migrations") continue;
        CopyTable(table, identities, from, to, /*shortens=*/target.url().has_value(), moved);
      }
    });
    if (!read) to.Abort(read.error());
  }));
  return moved;
}

}  // namespace

Status BackUpInto(const std::string& location, const std::string& file) {
  ASSIGN_OR_RETURN(const auto source, Store::Open(location, /*read_only=*/true));
  ASSIGN_OR_RETURN(const std::int64_t version, CheckVersion(*source, ReleasedMigrations()));
  if (!source->url()) return sql::CopySqlite(location, file);
  ASSIGN_OR_RETURN(const ScratchFile scratch, ScratchFile::Beside(file));
  ASSIGN_OR_RETURN(const auto target, Store::Open(scratch.path(), /*read_only=*/false));
  RETURN_IF_ERROR(Migrate(*target, ReleasedMigrations().first(version)));
  RETURN_IF_ERROR(CopyRows(*source, *target, ""));
  return sql::CopySqlite(scratch.path(), file);
}

Result<Moved> MoveToPostgres(const std::string& file, const std::string& url,
                             const std::string& cluster) {
  ASSIGN_OR_RETURN(auto source, Store::Open(file, /*read_only=*/true));
  ASSIGN_OR_RETURN(const std::int64_t version, CheckVersion(*source, ReleasedMigrations()));
  RETURN_IF_ERROR(source->KeepWritersOut());
  RETURN_IF_ERROR(sql::CheckSqlite(file));
  ASSIGN_OR_RETURN(const auto target, Store::Open(url, /*read_only=*/false));
  RETURN_IF_ERROR(Migrate(*target, ReleasedMigrations()));
  if (version == std::ssize(ReleasedMigrations())) return CopyRows(*source, *target, cluster);
  ASSIGN_OR_RETURN(const ScratchFile scratch, ScratchFile::InTemporaryFolder());
  RETURN_IF_ERROR(sql::CopySqlite(file, scratch.path()));
  ASSIGN_OR_RETURN(const auto current, Store::Open(scratch.path(), /*read_only=*/false));
  RETURN_IF_ERROR(Migrate(*current, ReleasedMigrations(), Backup::kNone));
  return CopyRows(*current, *target, cluster);
}

}  // namespace xpuview::ledger
