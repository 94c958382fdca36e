#include "render/job_status.h"

#include <fmt/core.h>

#include "base/text.h"
#include "render/cells.h"
#include "render/fault_columns.h"
#include "render/idle.h"
#include "render/ledger_cells.h"
#include "render/usage_cells.h"
#include "view/history.h"

namespace xpuview::render {
namespace {

using ledger::Attempt;
using ledger::JobStatus;
using ledger::State;

std::optional<Time> SecondsOf(std::optional<Milliseconds> time) {
  return time ? std::optional(*time / 1000) : std::nullopt;
}

Datum MomentDatum(std::optional<Milliseconds> time) { return TimeDatum(SecondsOf(time)); }

Datum WhoseDatum(bool is_known, bool is_shared) {
  return is_known ? Datum(is_shared ? "card" : "pod") : Datum();
}

Datum ModelCardDatum(const view::JobCard& card) {
  return Datum::Object{{"model", NullIfEmpty(card.used.card.model)},
                       {"memoryTotalBytes", card.used.card.memory_bytes},
                       {"share", card.used.share}};
}

Datum JobCardDatum(const view::JobCard& entry) {
  const ledger::UsedCard& used = entry.used;
  const ledger::Hardware& card = used.card;
  return Datum::Object{
      {"node", NullIfEmpty(entry.attempt->node)},
      {"uuid", NullIfEmpty(card.uuid)},
      {"model", NullIfEmpty(card.model)},
      {"share", used.share},
      {"index", card.index},
      {"vendor", NullIfEmpty(card.vendor)},
      {"rawModel", NullIfEmpty(card.raw_model)},
      {"memoryTotalBytes", card.memory_bytes},
      {"driver", NullIfEmpty(card.driver)},
      {"scheme", NullIfEmpty(used.scheme)},
      {"pod", entry.attempt->pod},
      {"meanBusy", used.mean_busy},
      {"busyOf", WhoseDatum(used.mean_busy.has_value(), used.busy_is_shared)},
      {"peakMemoryBytes", BytesDatum(used.peak_memory_bytes)},
      {"memoryOf", WhoseDatum(used.peak_memory_bytes.has_value(), used.memory_is_shared)}};
}

Datum JobCardsDatum(std::vector<view::JobCard> cards, Datum (*describe)(const view::JobCard&)) {
  const std::size_t size = cards.size();
  return Datum::List{
      size, [cards = std::move(cards), describe](std::size_t i) { return describe(cards[i]); }};
}

Datum AttemptDatum(const Attempt& attempt) {
  return Datum::Object{{"pod", attempt.pod},
                       {"podUid", attempt.pod_uid},
                       {"node", NullIfEmpty(attempt.node)},
                       {"status", NameOf(attempt.state)},
                       {"error", NullIfEmpty(attempt.reason)},
                       {"restarts", attempt.restarts},
                       {"createdAt", MomentDatum(attempt.created)},
                       {"scheduledAt", MomentDatum(attempt.scheduled)},
                       {"startedAt", MomentDatum(attempt.started)},
                       {"endedAt", MomentDatum(attempt.ended)},
                       {"estimated", attempt.is_estimate},
                       {"replaced", attempt.is_replaced},
                       {"labels", LabelsDatum(attempt.labels)},
                       {"gpus", JobCardsDatum(view::CardsOf(attempt), JobCardDatum)},
                       {"group", NullIfEmpty(attempt.group)}};
}

Cell StateCell(State state) {
  const Tone tone = state == State::kFailed || state == State::kTimedOut ? Tone::kBad
                    : state == State::kInQueue                           ? Tone::kWarning
                    : state == State::kCancelled                         ? Tone::kFaint
                                                                         : Tone::kGood;
  return {std::string(NameOf(state)), tone};
}

Cell SpanCell(std::optional<Milliseconds> span, bool is_estimate = false) {
  if (!span) return PlainCell({});
  const std::string words = *span < 1000 && *span > 0 ? fmt::format("{}ms", *span)
                            : *span == 0              ? "0s"
                                                      : WindowWords(*span / 1000);
  return (is_estimate ? "~" : "") + words;
}

Datum ModelsDatum(const view::JobHardware& hardware) {
  return NamesDatum(hardware.models, !hardware.cards.empty());
}

const std::vector<Column<JobStatus>>& LedgerJobColumns() {
  using Row = JobStatus;
  const auto cluster = [](const Row& row) { return Datum(row.cluster); };
  static const std::vector<Column<Row>> kColumns = {
      {{"CLUSTER", ""}, cluster},
      {{"NAMESPACE", "namespace"}, [](const Row& row) { return Datum(row.namespace_name); }},
      {{"NAME", "name"}, [](const Row& row) { return Datum(row.owner.name); }},
      {{"KIND", "kind"}, [](const Row& row) { return Datum(row.owner.kind); }},
      {{"STATUS", "status"},
       [](const Row& row) { return Datum(NameOf(row.state)); },
       [](const Row& row, Time) { return StateCell(row.state); }},
      {{"MODEL", "gpuType"}, [](const Row& row) { return ModelsDatum(view::HardwareOf(row)); }},
      {{"CARDS", "", Shown::kAlways, "", /*in_csv=*/true},
       [](const Row& row) { return Datum(view::HardwareOf(row).share); },
       [](const Row& row, Time) { return ShareCell(view::HardwareOf(row).share); }},
      {{"NODE", "", Shown::kAlways, "", /*in_csv=*/true},
       [](const Row& row) { return Datum(view::HardwareOf(row).nodes); }},
      {{"CREATED", "createdAt", Shown::kWide},
       [](const Row& row) { return MomentDatum(row.created); }},
      {{"STARTED", "startedAt"}, [](const Row& row) { return MomentDatum(row.started); }},
      {{"ENDED", "endedAt"}, [](const Row& row) { return MomentDatum(row.ended); }},
      {{"CARD_HOURS", "cardHours"},
       [](const Row& row) { return Datum(row.card_hours); },
       [](const Row& row, Time) { return HoursCell(row.card_hours, row.is_estimate); }},
      {{"ESTIMATED", "estimated", Shown::kNever},
       [](const Row& row) { return Datum(row.is_estimate); }},
      {{"ATTEMPTS", "attemptCount", Shown::kWide},
       [](const Row& row) { return Datum(row.all_attempts); }},
      {{"QUEUE", "queue", Shown::kWide},
       [](const Row& row) { return NullIfEmpty(row.queue); },
       [](const Row& row, Time) { return PlainCell(row.queue); }},
      {{"ID", "id", Shown::kWide}, [](const Row& row) { return Datum(row.id); }},
      {{"WAITED", "", Shown::kWide, "delayTime"},
       [](const Row& row) { return Datum(row.delay); },
       [](const Row& row, Time) { return SpanCell(row.delay); }},
      {{"RAN", "", Shown::kWide, "executionTime"},
       [](const Row& row) { return Datum(row.execution); },
       [](const Row& row, Time) { return SpanCell(row.execution, row.is_estimate); }},
      // Again, as a CSV only gains columns at its end.
      {{"CLUSTER", "cluster", Shown::kNever}, cluster},
  };
  return kColumns;
}

std::string AttemptsTable(const JobStatus& job, const Zone& zone, bool colour) {
  Table table(colour, 2);
  table.AddHeadings({"POD", "STATUS", "STARTED", "ENDED", "NODE", "UUID", "MODEL", "DRIVER",
                     "SHARE", "MEAN_BUSY", "PEAK_MEMORY"});
  for (const Attempt& attempt : job.attempts) {
    std::vector<view::JobCard> cards = view::CardsOf(attempt);
    if (cards.empty()) cards.emplace_back();
    for (const view::JobCard& entry : cards) {
      const ledger::UsedCard& used = entry.used;
      table.AddRow({attempt.pod, StateCell(attempt.state),
                    PlainCell(ZonedDatum(SecondsOf(attempt.started), zone)),
                    PlainCell(ZonedDatum(SecondsOf(attempt.ended), zone)), PlainCell(attempt.node),
                    PlainCell(NullIfEmpty(used.card.uuid)), PlainCell(NullIfEmpty(used.card.model)),
                    PlainCell(NullIfEmpty(used.card.driver)), ShareCell(used.share),
                    BusyCell(used.mean_busy, used.busy_is_shared),
                    UsedCell(used.peak_memory_bytes, used.memory_is_shared)});
    }
  }
  return table.Take();
}

Datum StatusLessOmitted(const JobStatus& job, bool model_only, const Style& style) {
  Datum status = StatusDatum(job, model_only);
  if (style.omitted.empty()) return status;
  Datum::Object kept = *status.As<Datum::Object>();
  std::erase_if(kept, [&](const Datum::Member& member) { return style.Omits(member.key); });
  return kept;
}

}  // namespace

ledger::Omissions OmissionsOf(const Style& style) {
  const bool of_cards = style.Omits("attempts") && style.Omits("gpus");
  const bool of_faults = style.Omits("faults");
  const bool of_sums = style.Omits("gpuType") && style.Omits("workerId") && style.Omits("share") &&
                       style.Omits("nodes");
  return {.attempts = of_cards && of_faults && of_sums, .usage = of_cards, .faults = of_faults};
}

Datum StatusDatum(const JobStatus& job, bool model_only) {
  view::JobHardware hardware = view::HardwareOf(job);
  Datum::Object status = {{"id", job.id},
                          {"status", NameOf(job.state)},
                          {"delayTime", job.delay},
                          {"executionTime", job.execution}};
  if (!model_only) status.push_back({"workerId", NullIfEmpty(hardware.worker)});
  if (!job.reason.empty()) status.push_back({"error", job.reason});
  status.push_back({"gpuType", NullIfEmpty(Join(hardware.models, ", "))});
  status.push_back({"gpus", JobCardsDatum(std::move(hardware.cards),
                                          model_only ? ModelCardDatum : JobCardDatum)});
  status.push_back({"estimated", job.is_estimate});
  if (model_only) return status;
  status.Append({{"namespace", job.namespace_name},
                 {"name", job.owner.name},
                 {"kind", job.owner.kind},
                 {"apiVersion", NullIfEmpty(job.owner.api_version)},
                 {"uid", NullIfEmpty(job.owner.uid)},
                 {"jobId", NullIfEmpty(job.job_id)},
                 {"cronJob", NullIfEmpty(job.schedule)},
                 {"queue", NullIfEmpty(job.queue)},
                 {"labels", LabelsDatum(job.labels)},
                 {"createdAt", MomentDatum(job.created)},
                 {"startedAt", MomentDatum(job.started)},
                 {"endedAt", MomentDatum(job.ended)},
                 {"cardHours", job.card_hours},
                 {"attemptCount", job.all_attempts},
                 {"attempts", Datum::Each(job.attempts, AttemptDatum)},
                 {"faults", Datum::List{job.faults.size(),
                                        [&job](std::size_t i) {
                                          return ItemOf(SheetOf(JobFaultColumns(), job.faults, 0),
                                                        i);
                                        }}},
                 {"share", hardware.share},
                 {"nodes", hardware.nodes},
                 {"cluster", job.cluster}});
  return status;
}

Datum CandidateDatum(const JobStatus& job) {
  return Datum::Object{
      {"id", job.owner.uid.empty() ? job.namespace_name + '/' + job.owner.name : job.owner.uid},
      {"namespace", job.namespace_name},
      {"name", job.owner.name},
      {"kind", job.owner.kind},
      {"uid", NullIfEmpty(job.owner.uid)},
      {"status", NameOf(job.state)},
      {"createdAt", MomentDatum(job.created)},
      {"cluster", job.cluster}};
}

std::string RenderStatus(const JobStatus& job, bool model_only, bool is_elsewhere, const Zone& zone,
                         const Style& style) {
  if (IsDocument(style.format)) {
    return Document(StatusLessOmitted(job, model_only, style), style.format);
  }
  const view::JobHardware hardware = view::HardwareOf(job);
  Table facts(style.colour);
  facts.AddRow({"ID:", job.id});
  if (!model_only) {
    facts.AddRow(
        {"Job:", fmt::format("{}/{} in {}", job.owner.kind, job.owner.name, job.namespace_name)});
    if (is_elsewhere) facts.AddRow({"Cluster:", job.cluster});
  }
  facts.AddRow({"Status:", StateCell(job.state)});
  if (!job.reason.empty()) facts.AddRow({"Error:", job.reason});
  facts.AddRow({"GPU type:", PlainCell(ModelsDatum(hardware))});
  facts.AddRow({"Cards:", ShareCell(hardware.share)});
  facts.AddRow({"Waited:", SpanCell(job.delay)});
  facts.AddRow({"Ran:", SpanCell(job.execution, job.is_estimate)});
  if (model_only) return facts.Take();
  facts.AddRow({"Card-hours:", HoursCell(job.card_hours, job.is_estimate)});
  if (job.attempts.empty()) return facts.Take();
  const auto shown = std::ssize(job.attempts);
  std::string text = fmt::format(
      "{}Attempts{}:\n{}", facts.Take(),
      shown < job.all_attempts ? fmt::format(" (the last {} of {})", shown, job.all_attempts) : "",
      AttemptsTable(job, zone, style.colour));
  AppendTable({"", "Faults", InZone(SheetOf(JobFaultColumns(), job.faults, 0), {"TIME"}, zone)},
              style, text);
  return text;
}

Sheet JobsSheet(const std::vector<JobStatus>& jobs, Time now) {
  return SheetOf(LedgerJobColumns(), jobs, now);
}

std::vector<Heading> JobHeadings() { return HeadingsOf(LedgerJobColumns()); }

bool ReadsAttempts(const Order& order) {
  const std::vector<Heading> headings = JobHeadings();
  const auto reads = [&](std::string_view title) {
    return order.Reads(FindColumn(headings, title).value());
  };
  return reads("MODEL") || reads("CARDS") || reads("NODE") || reads("ID");
}

std::string RenderJobs(const std::vector<JobStatus>& jobs, bool spans_clusters,
                       const std::vector<Warning>& warnings, const Zone& zone, const Style& style,
                       Time now) {
  if (!IsDocument(style.format)) {
    Sheet sheet = InZone(JobsSheet(jobs, now), {"CREATED", "STARTED", "ENDED"}, zone);
    if (!spans_clusters) sheet.Hide("CLUSTER");
    return RenderList(sheet, warnings, now, style);
  }
  return ListDocument(Datum::Each(jobs,
                                  [&style](const JobStatus& job) {
                                    return StatusLessOmitted(job, /*model_only=*/false, style);
                                  }),
                      warnings, now, style);
}

}  // namespace xpuview::render
