// The commands on what is on nodes' disks.
#include "view/host_lists.h"

#include "command/inquiry.h"
#include "command/questions.h"
#include "render/host_columns.h"

namespace xpuview::command {
namespace {

constexpr Groups kHostListGroups = kInquiryGroups | kListGroup | kNodeGroup | kInGroupGroup;

template <typename Row, typename View>
Status RunHostList(const Options& given, Context& context, std::string_view what,
                   const std::vector<render::Column<Row>>& columns, const View& view) {
  ASSIGN_OR_RETURN(const Options options, WithNodesAsNames(given));
  // Names of images and paths tell what other tenants do.
  RETURN_IF_ERROR(RequireFullSight(fmt::format("the list of {}", what), context));
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  ASSIGN_OR_RETURN(const render::Order order,
                   render::Order::Parse(options.sort_by, render::HeadingsOf(columns)));
  ASSIGN_OR_RETURN(const std::optional<Time> unused_for, UnusedForOf(options));
  ASSIGN_OR_RETURN(const auto inquiry,
                   Inquiry::Open(options, context, {.holders = false, .images = what == "images"}));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  RETURN_IF_ERROR(RequireNodes(reading.cluster));
  view::Answer<Row> answer = view(reading.cluster, inquiry->needs(), unused_for);
  render::Sheet sheet = render::SheetOf(columns, answer.rows, Now());
  RETURN_IF_ERROR(Arrange(answer.rows, sheet, order, style, context));
  if (!render::IsDocument(style.format)) {
    context.Warn(answer.warnings);
    NoteIfWithoutAgents(reading.cluster, context);
    if (answer.rows.empty() && answer.warnings.empty()) {
      context.Note(fmt::format("no {} were found", what));
    }
  }
  RETURN_IF_ERROR(context.Print(render::RenderList(sheet, answer.warnings, answer.as_of, style)));
  return RequireNamed(answer.warnings, inquiry->needs());
}

Status RunImages(const Options& options, Context& context) {
  return RunHostList(options, context, "images", render::ImageColumns(), view::Images);
}

Status RunData(const Options& options, Context& context) {
  return RunHostList(options, context, "datasets", render::DatasetColumns(), view::Datasets);
}

Status RunMounts(const Options& options, Context& context) {
  return RunHostList(options, context, "mounts", render::MountColumns(),
                     [](const state::Cluster& cluster, const state::Needs& needs,
                        std::optional<Time>) { return view::Mounts(cluster, needs); });
}

}  // namespace

Command ImagesCommand() {
  return {.name = "images",
          .aliases = {"image"},
          .arguments = "[NODE...]",
          .summary = "List the container images on nodes, and which are in use",
          .examples =
              "  xpuview images gpu-1 --sort-by -size\n"
              "  xpuview images --unused-for 14d   # what `delete image` could free\n",
          .groups = kHostListGroups | kUnusedGroup,
          .offer = Offer::kNodes,
          .route = "/v1/images",
          .unpublished = kNamespaceGroup,
          .run = RunImages,
          .headings = render::HeadingsFrom<render::ImageColumns>};
}

Command DataCommand() {
  return {.name = "data",
          .aliases = {"datasets"},
          .arguments = "[NODE...]",
          .summary = "List the datasets that nodes have cached, and which are used",
          .examples =
              "  xpuview data gpu-1 -o wide        # with who uses each\n"
              "  xpuview data --unused-for 14d --sort-by -size\n",
          .groups = kHostListGroups | kUnusedGroup,
          .offer = Offer::kNodes,
          .route = "/v1/data",
          .unpublished = kNamespaceGroup,
          .run = RunData,
          .headings = render::HeadingsFrom<render::DatasetColumns>};
}

Command MountsCommand() {
  return {.name = "mounts",
          .aliases = {"mount"},
          .arguments = "[NODE...]",
          .summary = "List the file systems of nodes, and how full they are",
          .examples =
              "  xpuview mounts gpu-1\n"
              "  xpuview mounts --sort-by -full    # the fullest first\n",
          .groups = kHostListGroups,
          .offer = Offer::kNodes,
          .route = "/v1/mounts",
          .unpublished = kNamespaceGroup,
          .run = RunMounts,
          .headings = render::HeadingsFrom<render::MountColumns>};
}

}  // namespace xpuview::command
