// `backup` and `migrate`.
#include <unistd.h>

#include <cstdio>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/local_context.h"
#include "command/clusters.h"
#include "ledger/files.h"
#include "ledger/location.h"
#include "ledger/transfer.h"

namespace xpuview::cli {
namespace {

// As `serve` finds it, but for the one that it would choose by itself.
Result<std::string> LedgerToCopy(const Options& options) {
  if (!options.endpoint.empty()) {
    return FailAs(ErrorKind::kUsage,
                  "this reads the ledger itself, so give --db and no --endpoint");
  }
  std::string location = NamedLedger(options);
  if (location.empty()) {
    LocalContext local(options);
    ASSIGN_OR_RETURN(const settings::Settings settings, local.Settings());
    location = settings.server.database;
  }
  if (!location.empty()) return location;
  return FailAs(ErrorKind::kUsage, "name the ledger with --db. A server's log has its name");
}

// Its name goes first, as a slow reader leaves much time to be killed in.
Status PrintAndRemove(const std::string& path, Context& context) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             &std::fclose);
  unlink(path.c_str());
  std::string piece(std::size_t{1} << 20, 0);
  while (file && std::ferror(file.get()) == 0) {
    const std::size_t size = std::fread(piece.data(), 1, piece.size(), file.get());
    // A backup that was not read to its end is none.
    if (const Status printed = context.Print(std::string_view(piece).substr(0, size)); !printed) {
      return Fail("the backup is cut short: {}", printed.error().message);
    }
    if (std::feof(file.get()) != 0) return {};
  }
  return Fail("cannot read the backup again from {}", path);
}

Status RunBackup(const Options& options, Context& context) {
  if (options.names.size() != 1 || options.names[0].empty() || ledger::IsUrl(options.names[0])) {
    return FailAs(ErrorKind::kUsage, "name one file to write, or - for standard output");
  }
  if (!options.cluster_name.empty()) {
    return FailAs(ErrorKind::kUsage, "a backup is of all clusters, so it takes no --cluster-name");
  }
  const std::string& file = options.names[0];
  const bool prints = file == "-";
  ASSIGN_OR_RETURN(const std::string location, LedgerToCopy(options));
  if (prints && isatty(STDOUT_FILENO) != 0) {
    return FailAs(ErrorKind::kUsage, "a backup is not for a terminal. Redirect it to a file");
  }
  // SQLite would apply the log of an earlier file to it.
  for (const std::string& taken : {file, file + "-wal"}) {
    if (prints || !ledger::FileExists(taken)) continue;
    return Fail("{} is there already, and a backup replaces nothing", taken);
  }
  ledger::ScratchFile::RemoveAtEndSignals();
  // A container may have no other room than the ledger's own volume.
  Result<ledger::ScratchFile> beside = !prints ? ledger::ScratchFile::Beside(file)
                                       : ledger::IsUrl(location)
                                           ? ledger::ScratchFile::InTemporaryFolder()
                                           : ledger::ScratchFile::Beside(location);
  ASSIGN_OR_RETURN(
      const ledger::ScratchFile scratch,
      beside || !prints ? std::move(beside) : ledger::ScratchFile::InTemporaryFolder());
  RETURN_IF_ERROR(ledger::BackUpInto(location, scratch.path()));
  return prints ? PrintAndRemove(scratch.path(), context) : scratch.KeepAs(file);
}

Status RunMigrate(const Options& options, Context& context) {
  const std::string url = options.names.empty() ? NamedLedger({}) : options.names[0];
  if (options.names.size() > 1 || !ledger::IsUrl(url)) {
    return FailAs(ErrorKind::kUsage,
                  "name one postgres:// URL to move the ledger to, or set $XPUVIEW_DB to it");
  }
  const std::string_view name = Trim(options.cluster_name);
  if (name == command::kOwnCluster || name == command::kAllClusters) {
    return FailAs(ErrorKind::kUsage,
                  "here --cluster-name is a new name, such as prod-eu. No question could choose "
                  "a cluster named '{}'",
                  name);
  }
  ASSIGN_OR_RETURN(const std::string file, LedgerToCopy(options));
  if (ledger::IsUrl(file)) {
    return FailAs(
        ErrorKind::kUsage,
        "--db names the file to move. `xpuview backup` makes one of a ledger in PostgreSQL");
  }
  ledger::ScratchFile::RemoveAtEndSignals();
  ASSIGN_OR_RETURN(const ledger::Moved moved,
                   ledger::MoveToPostgres(file, url, options.cluster_name));
  context.Note(fmt::format("moved {} of the cluster{} {} to {}, in {}. The file is as it was",
                           Plural(moved.jobs, "job"), moved.clusters.size() == 1 ? "" : "s",
                           Join(moved.clusters, ", "), ledger::NameOf(url),
                           Plural(moved.rows, "row")));
  if (moved.shortened > 0) {
    context.Note(fmt::format(
        "{} had text too long for PostgreSQL: names are shortened, and jobs' own webhooks dropped",
        Plural(moved.shortened, "row")));
  }
  return {};
}

}  // namespace

Command BackupCommand() {
  return {.name = "backup",
          .arguments = "FILE",
          .summary = "Copy the ledger as it is at one moment, while its server runs",
          .examples =
              "  xpuview backup monday.db --db ledger.db\n"
              "  xpuview backup - --db postgres://xpuview@db/xpuview | gzip > monday.db.gz\n",
          .groups = command::kLedgerGroup | command::kGeneralGroup,
          .offer = Offer::kFiles,
          .run = RunBackup};
}

Command MigrateCommand() {
  return {.name = "migrate",
          .arguments = "[URL]",
          .summary = "Move a ledger from its file to PostgreSQL",
          .examples =
              "  xpuview migrate postgres://xpuview@db/xpuview --db ledger.db\n"
              "  xpuview migrate postgres://xpuview@db/xpuview --db west.db --cluster-name west\n",
          .groups = command::kLedgerGroup | command::kGeneralGroup,
          .run = RunMigrate};
}

}  // namespace xpuview::cli
