#include "render/group_columns.h"

#include <fmt/core.h>

#include "base/moment.h"
#include "base/text.h"
#include "render/cells.h"
#include "render/list.h"

namespace xpuview::render {
namespace {

using view::GroupRow;
using view::Violation;

// Those of an inference group do not apply, and those of a pool that stands in are unknown.
bool HasSettings(const GroupRow& row) {
  return row.is_certain && row.group->purpose != GroupPurpose::kInference;
}

Datum IfItHasSettings(const GroupRow& row, Datum value) {
  return HasSettings(row) ? std::move(value) : Datum();
}

// A part of a setting, for CSV and sorting. JSON has the whole, which may be null.
Heading PartOfSetting(std::string_view title, std::string_view path, Shown shown = Shown::kAlways) {
  return {title, "", shown, path, /*in_csv=*/true};
}

Cell CpuLimitCell(const GroupRow& row, Time /*now*/) {
  if (!HasSettings(row)) return PlainCell({});
  const std::optional<double> permitted = row.group->cpu_limit;
  const std::optional<double> actual = row.cpu.Ratio();
  const bool is_over = permitted && actual > *permitted + kShareNoise;
  // Rounded as usual, a slight excess would look like none.
  const bool is_slight = is_over && *actual < *permitted + 0.01;
  return {fmt::format("{}/{}", is_slight ? FormatDecimal(*actual, 5) : ShareCell(actual).text,
                      permitted ? FormatDecimal(*permitted, 5) : "any"),
          is_over ? Tone::kBad : Tone::kPlain};
}

Cell ReuseCell(const GroupRow& row, Time /*now*/) {
  if (!row.is_shared) return PlainCell({});
  return *row.is_shared ? Join(row.sharing_schemes, ",") : "exclusive";
}

Datum SharingWords(const GroupRow& row) {
  return IfItHasSettings(row, row.namespaces.empty() ? Datum("<all>") : Datum(row.namespaces));
}

Cell GroupStatusCell(const GroupRow& row, Time /*now*/) {
  const std::string_view word = row.StatusWord();
  return {std::string(word), word == "ok"         ? Tone::kGood
                             : word == "degraded" ? Tone::kWarning
                             : word == "down"     ? Tone::kBad
                                                  : Tone::kFaint};
}

template <std::optional<Time> ResourceGroup::*Timeout>
Column<GroupRow> TimeoutColumn(std::string_view title, std::string_view path) {
  return {PartOfSetting(title, path),
          [](const GroupRow& row) { return IfItHasSettings(row, row.group->*Timeout); },
          [](const GroupRow& row, Time) {
            const std::optional<Time> seconds = row.group->*Timeout;
            return PlainCell(IfItHasSettings(row, seconds ? FormatSpan(*seconds) : ""));
          }};
}

template <view::Sum GroupRow::*Figure>
Column<GroupRow> CardsColumn(Heading heading) {
  return {heading, [](const GroupRow& row) { return Datum((row.*Figure).value()); },
          [](const GroupRow& row, Time) { return SumCell(row.*Figure); }};
}

Cell ViolationsCell(const GroupRow& row, Time /*now*/) {
  if (!(row.violations > 0)) return PlainCell(row.violations);
  return {fmt::format("{}{}", row.undecided > 0 || !row.jobs ? ">=" : "", *row.violations),
          Tone::kBad};
}

Datum ViolatorDatum(const Violation& row) {
  if (!row.job) return {};
  const Owner& owner = row.job->owner;
  return Datum::Object{{"name", owner.name},
                       {"kind", owner.kind},
                       {"apiVersion", NullIfEmpty(owner.api_version)},
                       {"uid", NullIfEmpty(owner.uid)},
                       {"cronJob", NullIfEmpty(row.job->schedule)},
                       {"confirmed", row.job->confirmed}};
}

Datum ViolatorWords(const Violation& row) {
  return row.job ? Datum(row.job->owner.kind + '/' + row.job->owner.name) : Datum();
}

// Where there is none to be unknown.
template <std::string Violation::*Text>
Column<Violation> SubjectColumn(Heading heading) {
  return {heading, [](const Violation& row) { return NullIfEmpty(row.*Text); },
          [](const Violation& row, Time) { return PlainCell(row.*Text); }};
}

Cell AmountCell(const Violation& row, std::optional<double> amount) {
  if (row.type == view::ViolationType::kCpuLimit) return ShareCell(amount);
  if (row.type == view::ViolationType::kForeignNamespace) return PlainCell("");
  if (!amount) return PlainCell({});
  const auto seconds = static_cast<Time>(*amount);
  return amount == row.limit ? FormatSpan(seconds) : FormatAge(0, seconds);
}

}  // namespace

const std::vector<Column<GroupRow>>& GroupColumns() {
  using Row = GroupRow;
  static const std::vector<Column<Row>> kColumns = {
      {{"NAME", "name"}, [](const Row& row) { return Datum(row.group->name); }},
      {{"PURPOSE", "purpose"}, [](const Row& row) { return Datum(NameOf(row.group->purpose)); }},
      {{"NODES", "nodes"}, [](const Row& row) { return Datum(row.nodes); }},
      {{"READY", "readyNodes", Shown::kWide},
       [](const Row& row) { return Datum(row.ready_nodes); }},
      {{"CPU", "cpuCores"},
       [](const Row& row) { return Datum(row.cpu.cores); },
       [](const Row& row, Time) { return ShareCell(row.cpu.cores); }},
      {{"", "cpuLimit", Shown::kNever},
       [](const Row& row) {
         return IfItHasSettings(
             row, Datum::Object{{"permitted", row.group->cpu_limit}, {"actual", row.cpu.Ratio()}});
       }},
      {PartOfSetting("CPU_LIMIT", "cpuLimit.actual"),
       [](const Row& row) { return IfItHasSettings(row, row.cpu.Ratio()); }, CpuLimitCell},
      {PartOfSetting("CPU_PERMITTED", "cpuLimit.permitted", Shown::kNever),
       [](const Row& row) { return IfItHasSettings(row, row.group->cpu_limit); }},
      {{"HELD/TOTAL"},
       [](const Row& row) { return Datum(row.held.value()); },
       [](const Row& row, Time) {
         return Cell(SumCell(row.held).text + '/' + SumCell(row.total, row.total_is_estimate).text);
       }},
      CardsColumn<&Row::total>({"TOTAL", "cards.total", Shown::kNever, "cards"}),
      CardsColumn<&Row::held>({"HELD", "cards.held", Shown::kNever}),
      {{"FREE", "cards.free", Shown::kWide},
       [](const Row& row) { return Datum(row.free.value()); },
       [](const Row& row, Time) { return SumCell(row.free, row.total_is_estimate); }},
      CardsColumn<&Row::unhealthy>({"UNHEALTHY", "cards.unhealthy", Shown::kWide}),
      {{"EXACT", "cards.exact", Shown::kNever}, [](const Row& row) { return Datum(row.Exact()); }},
      {{.path = "marks", .shown = Shown::kNever, .if_set = true},
       [](const Row& row) {
         return row.Exact()
                    ? Datum()
                    : MarksDatum(SumCell(row.total, row.total_is_estimate), SumCell(row.held),
                                 SumCell(row.free, row.total_is_estimate));
       }},
      {{"JOBS", "jobs"}, [](const Row& row) { return Datum(row.jobs); }},
      {{"SHARED", "reuse.shared", Shown::kNever},
       [](const Row& row) { return Datum(row.is_shared); }},
      {{"REUSE", "reuse.schemes"},
       [](const Row& row) { return Datum(row.sharing_schemes); },
       ReuseCell},
      {{"TAGS", "tags"}, [](const Row& row) { return Datum(row.group->tags); }},
      {{"", "sharing", Shown::kNever},
       [](const Row& row) {
         return IfItHasSettings(
             row, Datum::Object{{"open", row.namespaces.empty()}, {"namespaces", row.namespaces}});
       }},
      {PartOfSetting("SHARING", "sharing.namespaces"), SharingWords},
      {{"STATUS", "status"},
       [](const Row& row) { return Datum(row.StatusWord()); },
       GroupStatusCell},
      {{"", "timeouts", Shown::kNever},
       [](const Row& row) {
         return IfItHasSettings(row, Datum::Object{{"runSeconds", row.group->run_timeout},
                                                   {"idleSeconds", row.group->idle_timeout}});
       }},
      TimeoutColumn<&ResourceGroup::run_timeout>("MAX_RUN", "timeouts.runSeconds"),
      TimeoutColumn<&ResourceGroup::idle_timeout>("MAX_IDLE", "timeouts.idleSeconds"),
      {{"VIOLATIONS", "violations"},
       [](const Row& row) { return Datum(row.violations); },
       ViolationsCell},
      {{"UNDECIDED", "undecided", Shown::kWide},
       [](const Row& row) { return Datum(row.undecided); }},
      {{"MODEL", "models", Shown::kWide}, [](const Row& row) { return Datum(row.models); }},
      {{"ORIGIN", "origin", Shown::kWide},
       [](const Row& row) { return Datum(NameOf(row.group->origin)); }},
      {{"SELECTOR", "selector", Shown::kWide},
       [](const Row& row) { return NullIfEmpty(row.group->nodes.text()); },
       [](const Row& row, Time) { return PlainCell(row.group->nodes.text()); }},
  };
  return kColumns;
}

const std::vector<Column<Violation>>& ViolationColumns() {
  using Row = Violation;
  static const std::vector<Column<Row>> kColumns = {
      {{"GROUP", "group"}, [](const Row& row) { return Datum(row.group); }},
      {{"TYPE", "type"}, [](const Row& row) { return Datum(NameOf(row.type)); }},
      SubjectColumn<&Row::namespace_name>({"NAMESPACE", "namespace"}),
      {{"", "job", Shown::kNever}, ViolatorDatum},
      {{"JOB", "", Shown::kAlways, "job.name", /*in_csv=*/true},
       ViolatorWords,
       [](const Row& row, Time) { return PlainCell(row.job ? ViolatorWords(row) : ""); }},
      SubjectColumn<&Row::pod>({"POD", "pod"}),
      {{"NODE", "node"},
       [](const Row& row) { return NullIfEmpty(row.node); },
       [](const Row& row, Time) {
         return PlainCell(row.job && row.node.empty() ? "<several>" : row.node);
       }},
      {{"LIMIT", "limit"},
       [](const Row& row) { return Datum(row.limit); },
       [](const Row& row, Time) { return AmountCell(row, row.limit); }},
      {{"ACTUAL", "actual"},
       [](const Row& row) { return Datum(row.actual); },
       [](const Row& row, Time) { return AmountCell(row, row.actual); }},
      {{"AGE", "since"},
       [](const Row& row) { return TimeDatum(row.since); },
       [](const Row& row, Time now) { return Cell(FormatAge(row.since, now)); }},
      {{"MESSAGE", "message", Shown::kWide}, [](const Row& row) { return Datum(row.message); }},
  };
  return kColumns;
}

Datum ViolationDatum(const Violation& violation) {
  const std::vector<Violation> alone = {violation};
  return ItemOf(SheetOf(ViolationColumns(), alone, 0), 0);
}

}  // namespace xpuview::render
