#include "view/pods.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "command/inquiry.h"
#include "render/document.h"
#include "render/job_columns.h"
#include "render/pod_columns.h"
#include "render/usage_cells.h"

namespace xpuview::command {
namespace {

using Answer = view::Answer<view::PodRow>;

render::Sheet SheetOf(const Answer& answer, const state::Needs& needs, bool with_usage = false) {
  render::Sheet sheet = render::SheetOf(render::PodColumns(), answer.rows, Now());
  if (!needs.namespace_name.empty()) sheet.Hide("NAMESPACE");
  if (!with_usage) render::HideUsageColumns(sheet);
  return sheet;
}

void NoteNoPods(const state::Needs& needs, Context& context) {
  context.Note(fmt::format(
      "no {}pods were found{}", needs.every_pod ? "" : "accelerator ",
      needs.namespace_name.empty()
          ? ""
          : fmt::format(" in namespace {}; -A lists all namespaces", needs.namespace_name)));
}

// Most updates of a pod change nothing that we show, and are not worth a line.
class Repeats {
 public:
  void Drop(Answer& answer, const state::Needs& needs) {
    const render::Sheet sheet = SheetOf(answer, needs);
    std::vector<view::PodRow> news;
    for (std::size_t i = 0; i < answer.rows.size(); ++i) {
      const view::PodRow& row = answer.rows[i];
      const std::size_t shown =
          std::hash<std::string>()(render::ToJson(render::ItemOf(sheet, i), 0));
      const auto last = last_.try_emplace(row.pod->meta.Key(), ~shown).first;
      if (std::exchange(last->second, shown) != shown) news.push_back(row);
      if (row.deleted || row.unselected) last_.erase(last);
    }
    answer.rows = std::move(news);
  }

 private:
  std::map<std::string, std::size_t> last_;
};

Status Watch(Inquiry& inquiry, Answer& first, const render::Style& style, Context& context) {
  // With no change, still often enough to tell that the watch is down.
  constexpr Milliseconds kLongestQuiet = 2000;
  render::RowStream stream(style);
  Repeats repeats;
  view::PodWatch watch(inquiry.needs(), first.rows);
  const auto show = [&](Answer& answer) {
    context.Warn(answer.warnings);
    repeats.Drop(answer, inquiry.needs());
    return context.Print(stream.Render(SheetOf(answer, inquiry.needs())));
  };
  if (first.rows.empty() && !render::IsDocument(style.format)) NoteNoPods(inquiry.needs(), context);
  RETURN_IF_ERROR(show(first));
  while (inquiry.source().IsLive()) {
    inquiry.source().AwaitChange(kLongestQuiet);
    ASSIGN_OR_RETURN(const state::Reading reading, inquiry.Read());
    Answer changes = watch.Next(reading.cluster, reading.changes);
    RETURN_IF_ERROR(show(changes));
  }
  return {};
}

state::Needs NeedsOf(const Options& options) {
  // A pod that is asked for by name is wanted whatever it requests.
  return {.subject = state::Needs::Subject::kPods,
          .every_pod = options.all || !options.names.empty(),
          .lone_claims = !options.by.empty(),
          .jobs = true,
          // A watch's rows are of changes to pods, and shared figures cannot be added up.
          .usage = !options.follow && options.by.empty()};
}

template <typename Row>
Status Show(const view::Answer<Row>& answer, const render::Sheet& sheet, const render::Style& style,
            const state::Cluster& cluster, const state::Needs& needs, Context& context) {
  if (!render::IsDocument(style.format)) {
    context.Warn(answer.warnings);
    const bool listed = cluster.provenance().Of(Kind::kPod) != Coverage::kNone;
    if (answer.rows.empty() && listed && needs.names.empty()) NoteNoPods(needs, context);
  }
  RETURN_IF_ERROR(context.Print(render::RenderList(sheet, answer.warnings, answer.as_of, style)));
  return RequireNamed(answer.warnings, needs);
}

Status RunRollup(const Options& options, render::Style style, Context& context) {
  const std::vector<std::string>& names = view::kGroupingNames;
  const auto found = std::find(names.begin(), names.end(), Lowercase(options.by.back()));
  if (found == names.end()) {
    return FailAs(ErrorKind::kUsage, "--by is one of {}, not '{}'", Join(names, ", "),
                  Excerpt(options.by.back()));
  }
  if (options.follow) return FailAs(ErrorKind::kUsage, "give --by or --watch, not both");
  const auto grouping = static_cast<view::Grouping>(found - names.begin());
  const auto columns = render::RollupColumns(grouping);
  ASSIGN_OR_RETURN(const render::Order order,
                   render::Order::Parse(options.sort_by, render::HeadingsOf(columns)));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, context, NeedsOf(options)));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  view::Answer<view::RollupRow> answer = view::Rollup(reading.cluster, inquiry->needs(), grouping);
  render::Sheet sheet = render::SheetOf(columns, answer.rows, Now());
  RETURN_IF_ERROR(Arrange(answer.rows, sheet, order, style, context));
  return Show(answer, sheet, style, reading.cluster, inquiry->needs(), context);
}

Status RunPods(const Options& given, Context& context) {
  Options options = given;
  if (!options.by.empty() && options.by.back().empty()) options.by.clear();
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  if (!options.by.empty()) return RunRollup(options, style, context);
  ASSIGN_OR_RETURN(const render::Order order,
                   render::Order::Parse(options.sort_by, render::HeadingsOf(render::PodColumns())));
  ASSIGN_OR_RETURN(const auto inquiry, Inquiry::Open(options, context, NeedsOf(options)));
  const state::Needs& needs = inquiry->needs();
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  Answer answer = view::Pods(reading.cluster, needs);
  render::Sheet sheet = SheetOf(answer, needs, ShowsUsage(reading.cluster));
  RETURN_IF_ERROR(Arrange(answer.rows, sheet, order, style, context));
  // A table without the columns has nothing for that warning to explain.
  if (!ShowsUsage(reading.cluster) && !render::IsDocument(style.format)) {
    std::erase_if(answer.warnings,
                  [](const Warning& warning) { return warning.source == kMetricsSource; });
  }
  if (options.follow) return Watch(*inquiry, answer, style, context);
  return Show(answer, sheet, style, reading.cluster, needs, context);
}

}  // namespace

Command PodsCommand() {
  return {
      .name = "pods",
      .aliases = {"pod", "po"},
      .arguments = "[NAME...]",
      .summary = "List the pods that hold or wait for accelerators, with their usage",
      .examples =
          "  xpuview pods -A --sort-by -share  # the largest holders of all namespaces\n"
          "  xpuview pods -A --by job          # added up by job, with its queue\n"
          "  xpuview pods -l job-name=train -w # follow a job's progress\n"
          "  xpuview pods --all -n vision      # pods without accelerators too\n",
      .groups = kInquiryGroups | kInGroupGroup | kListGroup | kPodsGroup | kByGroup | kMetricsGroup,
      .offer = Offer::kPods,
      .route = "/v1/pods",
      .run = RunPods,
      .headings = render::HeadingsFrom<render::PodColumns>};
}

}  // namespace xpuview::command
