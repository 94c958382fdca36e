#include "render/snapshot.h"

#include "base/text.h"
#include "cli/inquiry.h"
#include "cli/output_file.h"
#include "cli/usage_options.h"

namespace xpuview::cli {
namespace {

Status RunSnapshot(const Options& given, Terminal& terminal) {
  if (given.names.size() > 1) return FailAs(ErrorKind::kUsage, "`snapshot` writes one file");
  if (!given.selector.empty()) {
    return FailAs(ErrorKind::kUsage,
                  "a snapshot is of the whole cluster; give -l when you read it");
  }
  if (!given.output.empty() && Lowercase(given.output) != "json") {
    return FailAs(ErrorKind::kUsage,
                  "a snapshot is always JSON. To name its file: xpuview snapshot FILE");
  }
  const std::string path = given.names.empty() ? "-" : given.names[0];
  Options options = given;
  options.names.clear();
  state::Needs needs = state::SnapshotNeeds();
  ASSIGN_OR_RETURN(needs.history, WindowOf(options.window, "--for", needs.history));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, std::move(needs)));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  terminal.Warn(reading.cluster.provenance().warnings);
  state::Snapshot snapshot = SnapshotOf(reading.cluster);
  if (options.anonymize) snapshot = Anonymized(snapshot);
  const auto produce = [&](Write write) { return render::WriteSnapshot(snapshot, write); };
  if (path == "-") return produce([](std::string_view text) { return Terminal::Print(text); });
  RETURN_IF_ERROR(WriteFile(path, produce));
  Terminal::Note(fmt::format("wrote {} to {}", Plural(snapshot.records.size(), "record"), path));
  return {};
}

}  // namespace

Command SnapshotCommand() {
  return {.name = "snapshot",
          .arguments = "[FILE]",
          .summary = "Save all that xpuview reads, for -f or for a bug report",
          .examples =
              "  xpuview snapshot monday.json.gz   # later: xpuview free -f monday.json.gz\n"
              "  xpuview snapshot --anonymize > report.json\n",
          .groups = kInquiryGroups | kSavingGroup | kWindowGroup | kMetricsGroup,
          .offer = Offer::kFiles,
          .run = RunSnapshot};
}

}  // namespace xpuview::cli
