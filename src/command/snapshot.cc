#include "render/snapshot.h"

#include "base/text.h"
#include "command/inquiry.h"
#include "command/questions.h"

namespace xpuview::command {
namespace {

Status RunSnapshot(const Options& given, Context& context) {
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
  RETURN_IF_ERROR(RequireFullSight("a snapshot", context));
  Options options = given;
  options.names.clear();
  state::Needs needs = state::SnapshotNeeds();
  ASSIGN_OR_RETURN(needs.history, WindowOf(options.window, "--for", needs.history));
  needs.waits_for_history = true;
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, context, std::move(needs)));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  context.Warn(reading.cluster.provenance().warnings);
  state::Snapshot snapshot = SnapshotOf(reading.cluster);
  if (options.anonymize) snapshot = Anonymized(snapshot);
  return context.Save(path, Plural(snapshot.records.size(), "record"),
                      [&](Write write) { return render::WriteSnapshot(snapshot, write); });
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
          .route = "/v1/snapshot",
          .unpublished = kNamespaceGroup | kSelectorGroup,
          .run = RunSnapshot};
}

}  // namespace xpuview::command
