#include "render/top_job.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/display.h"
#include "base/text.h"
#include "render/cells.h"
#include "render/document.h"
#include "render/top_words.h"
#include "render/usage_cells.h"

namespace xpuview::render {
namespace {

using view::JobInstance;
using view::TopJob;

std::string TrainerWord(const TopJob& job) {
  std::string word = job.trainer;
  for (char& c : word) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  return word;
}

// In one unit: 45s, 7m, 3h, 2d, 1y.
std::string RoundDuration(std::optional<Time> seconds) {
  if (!seconds) return std::string(kUnknown);
  for (const auto& [length, unit] :
       {std::pair(365 * 86'400, 'y'), {86'400, 'd'}, {3600, 'h'}, {60, 'm'}}) {
    if (*seconds >= length) return fmt::format("{}{}", *seconds / length, unit);
  }
  return fmt::format("{}s", *seconds);
}

Datum SecondsDatum(std::optional<Time> seconds) {
  return seconds ? Datum(fmt::format("{}s", *seconds)) : Datum();
}

Datum HostOf(const JobInstance* instance) {
  return instance != nullptr && instance->row.pod->phase != "Pending"
             ? NullIfEmpty(instance->node_ip)
             : Datum();
}

Cell JobStatusCell(const TopJob& job, Time /*now*/) {
  return {job.status, job.status == "RUNNING"     ? Tone::kGood
                      : job.status == "FAILED"    ? Tone::kBad
                      : job.status == "SUCCEEDED" ? Tone::kFaint
                                                  : Tone::kWarning};
}

std::string PriorityOf(const TopJob& job) {
  const JobInstance* chief = job.Chief();
  return chief != nullptr ? chief->row.pod->priority_class : "";
}

std::string CardKey(const view::CardUse& card) {
  return card.index ? std::to_string(*card.index) : NullIfEmpty(card.uuid).Text();
}

std::vector<Cell> CardCells(const view::CardUse& card) {
  const auto mark = [](const view::Figure& figure) {
    return figure.value && figure.is_shared ? kCardMark : "";
  };
  const auto mebibytes = [](std::optional<double> bytes) {
    return Tenths(bytes ? std::optional(*bytes / (1 << 20)) : std::nullopt);
  };
  return {CardKey(card), DutyCycle(card.busy.value).append(mark(card.busy)),
          card.memory_used_bytes.value
              ? fmt::format("{}/{}(MiB){}", mebibytes(card.memory_used_bytes.value),
                            mebibytes(card.memory_total_bytes), mark(card.memory_used_bytes))
              : std::string(kUnknown)};
}

void AddInstance(const JobInstance& instance, Table& table) {
  const Pod& pod = *instance.row.pod;
  std::vector<Cell> lead = {pod.meta.name, PodStatusCell(pod), ShareCell(instance.requested),
                            PlainCell(HostOf(&instance))};
  const auto add = [&](const std::vector<Cell>& cells) {
    std::vector<Cell> row = std::exchange(lead, {"", "", "", ""});
    row.insert(row.end(), cells.begin(), cells.end());
    table.AddRow(std::move(row));
  };
  const view::Use* use = instance.row.use.get();
  if (use != nullptr) {
    for (const view::CardUse& card : use->cards) add(CardCells(card));
  }
  if (use == nullptr || !use->has_all_cards) add({kUnknown, kUnknown, kUnknown});
}

Datum GpuMetricsOf(const JobInstance& instance) {
  Datum::Object cards;
  if (!instance.row.use) return cards;
  for (const view::CardUse& card : instance.row.use->cards) {
    const std::optional<double> busy = card.busy.value;
    if (!busy && !card.memory_used_bytes.value) continue;
    cards.push_back(
        {CardKey(card), Datum::Object{{"gpuDutyCycle", busy ? Datum(*busy * 100) : Datum()},
                                      {"usedGPUMemory", BytesDatum(card.memory_used_bytes.value)},
                                      {"totalGPUMemory", BytesDatum(card.memory_total_bytes)},
                                      {"gpuDutyCycleOf", MeasureOf(card.busy)},
                                      {"usedGPUMemoryOf", MeasureOf(card.memory_used_bytes)},
                                      {"uuid", NullIfEmpty(card.uuid)}}});
  }
  return cards;
}

Datum JobInstanceDatum(const JobInstance& instance, Time now) {
  const Pod& pod = *instance.row.pod;
  const std::optional<Time> created = pod.meta.created;
  return Datum::Object{
      {"ip", pod.ip},
      {"status", pod.summary->status},
      {"name", pod.meta.name},
      {"age", created ? SecondsDatum(std::max<Time>(0, now - *created)) : Datum()},
      {"node", pod.node_name.empty() ? std::string(kUnknown) : pod.node_name},
      {"nodeIP", HostOf(&instance).Text()},
      {"chief", instance.is_chief},
      {"requestGPUs", instance.requested},
      {"gpuMetrics", GpuMetricsOf(instance)},
      {"creationTimestamp", created},
      {"usageNote", instance.row.use ? NullIfEmpty(instance.row.use->note) : Datum()}};
}

Datum TopJobDatum(const TopJob& job, Time now, Format format) {
  const JobInstance* chief = job.Chief();
  Datum item = Datum::Object{{"uuid", job.owner.uid},
                             {"name", job.owner.name},
                             {"namespace", job.namespace_name},
                             {"duration", SecondsDatum(job.duration)},
                             {"status", job.status},
                             {"trainer", job.trainer},
                             {"tensorboard", ""},
                             {"chiefName", chief != nullptr ? chief->row.pod->meta.name : ""},
                             {"instances", Datum::Each(job.instances,
                                                       [now](const JobInstance& one) {
                                                         return JobInstanceDatum(one, now);
                                                       })},
                             {"priority", PriorityOf(job)},
                             {"requestGPUs", job.requested},
                             {"allocatedGPUs", job.allocated},
                             {"creationTimestamp", job.created}};
  // arena's YAML has these in lower case.
  for (const std::string_view key : {"modelName", "modelVersion", "modelSource"}) {
    item.Set(format == Format::kYaml ? Lowercase(key) : std::string(key), "");
  }
  item.Set("kind", job.owner.kind);
  return item;
}

}  // namespace

const std::vector<Column<TopJob>>& TopJobColumns() {
  static const std::vector<Column<TopJob>> kColumns = {
      {{"NAMESPACE", "namespace"}, [](const TopJob& job) { return Datum(job.namespace_name); }},
      {{"NAME", "name"}, [](const TopJob& job) { return Datum(job.owner.name); }},
      {{"STATUS", "status"}, [](const TopJob& job) { return Datum(job.status); }, JobStatusCell},
      {{"TRAINER", "trainer"}, [](const TopJob& job) { return Datum(TrainerWord(job)); }},
      {{"AGE", "duration"},
       [](const TopJob& job) { return Datum(job.duration); },
       [](const TopJob& job, Time) { return Cell(RoundDuration(job.duration)); }},
      {{"GPU(Requested)", "requested"},
       [](const TopJob& job) { return Datum(job.requested); },
       [](const TopJob& job, Time) { return ShareCell(job.requested); }},
      {{"GPU(Allocated)", "allocated"},
       [](const TopJob& job) { return Datum(job.allocated); },
       [](const TopJob& job, Time) { return ShareCell(job.allocated); }},
      {{"NODE", "node"}, [](const TopJob& job) { return HostOf(job.Chief()); }},
  };
  return kColumns;
}

std::string TopJobList(const view::TopJobsAnswer& answer, bool with_namespaces,
                       const Style& style) {
  Sheet sheet = SheetOf(TopJobColumns(), answer.rows, 0);
  if (!with_namespaces) sheet.Hide("NAMESPACE");
  std::string rows = RowStream(style).Render(sheet);
  if (style.format == Format::kCsv || !style.headers) return rows;
  return fmt::format("{}\nTotal Allocated/Requested GPUs of Training Jobs: {}/{}\n", rows,
                     SumCell(answer.allocated).text, SumCell(answer.requested).text);
}

std::string TopJobDetail(const TopJob& job, std::string_view instance, bool colour,
                         FunctionRef<std::string(Time)> local_time) {
  const auto local = [&](std::optional<Time> time) {
    return time ? local_time(*time) : std::string(kUnknown);
  };
  const bool has_ended = job.status == "SUCCEEDED" || job.status == "FAILED";
  Table facts(colour);
  facts.AddRow({"Name:", job.owner.name});
  facts.AddRow({"Status:", JobStatusCell(job, 0)});
  facts.AddRow({"Namespace:", job.namespace_name});
  facts.AddRow({"Priority:", NullIfEmpty(PriorityOf(job)).Text()});
  facts.AddRow({"Trainer:", TrainerWord(job)});
  facts.AddRow({"Duration:", RoundDuration(job.duration)});
  facts.AddRow({"CreateTime:", local(job.created)});
  facts.AddRow({"EndTime:", has_ended ? local(job.ended) : ""});

  Table table(colour, 2);
  table.AddUnderlined({"NAME", "STATUS", "GPU(Request)", "NODE", "GPU(DeviceIndex)",
                       "GPU(DutyCycle)", "GPU_MEMORY(Used/Total)"});
  std::string notes;
  for (const JobInstance& one : job.instances) {
    const std::string& name = one.row.pod->meta.name;
    if (!instance.empty() && name != instance) continue;
    AddInstance(one, table);
    if (one.row.use && !one.row.use->note.empty() && one.row.use->note != view::kNoReadings) {
      notes += fmt::format("  {}: {}\n", Printable(name), one.row.use->note);
    }
  }
  return fmt::format("{}\nInstances:\n{}\nGPUs:\n  Allocated/Requested GPUs of Job: {}/{}\n{}{}",
                     facts.Take(), table.Take(), ShareCell(job.allocated).text,
                     ShareCell(job.requested).text, notes.empty() ? "" : "\nNotes:\n", notes);
}

std::string TopJobDocument(const std::vector<TopJob>& jobs, Time now, Format format) {
  const Datum document =
      Datum::Each(jobs, [=](const TopJob& job) { return TopJobDatum(job, now, format); });
  return format == Format::kYaml ? ToYaml(document) : ToJson(document, 4);
}

}  // namespace xpuview::render
