#include "render/fit.h"

#include "base/text.h"
#include "command/fit_flags.h"
#include "command/scheduling_inquiry.h"
#include "fit/needs.h"
#include "kube/manifest/manifest.h"
#include "state/plan.h"

namespace xpuview::command {
namespace {

constexpr int kExitNo = 3;
constexpr int kExitCannotTell = 4;

Status CheckForm(const Options& options) {
  const bool has_manifest = !options.names.empty() || options.manifest;
  if (options.names.size() > 1) return FailAs(ErrorKind::kUsage, "`fit` takes one manifest");
  if (has_manifest && !options.requests.empty()) {
    return FailAs(ErrorKind::kUsage, "give a manifest or --request, not both");
  }
  if (!has_manifest && options.requests.empty()) {
    return FailAs(
        ErrorKind::kUsage, "say what to fit: a manifest, or --request nvidia.com/gpu=8,cpu=16{}",
        options.files.empty() ? "" : ". A manifest goes without -f, which is for a saved cluster");
  }
  return {};
}

Result<kube::Manifest> ManifestIn(const Options& options, const LimitRange* defaults) {
  const std::string name = options.names.empty()     ? "the manifest"
                           : options.names[0] == "-" ? "standard input"
                                                     : Excerpt(options.names[0]);
  Result<kube::Manifest> manifest = kube::ReadManifest(options.manifest.value_or(""), defaults);
  if (!manifest) return FailAs(ErrorKind::kBadInput, "{}: {}", name, manifest.error().message);
  const std::string& own = manifest->namespace_name;
  if (!own.empty() && !options.namespace_name.empty() && own != options.namespace_name) {
    return FailAs(ErrorKind::kUsage, "{} is in namespace {}, and not in {}", name, Excerpt(own),
                  Excerpt(options.namespace_name));
  }
  if (!options.pods.empty() && manifest->sets.size() > 1) {
    return FailAs(ErrorKind::kUsage, "--pods goes only with one sort of pod, and {} has {}", name,
                  manifest->sets.size());
  }
  return manifest;
}

// Only work in queues would be missed, and that takes no room.
void DropMootWarnings(std::vector<Warning>& warnings, bool weighs_quota) {
  std::erase_if(warnings, [&](const Warning& warning) {
    return warning.source == state::kQueuesSource ||
           (!weighs_quota &&
            (warning.object == "resourcequotas" || warning.object == "limitranges"));
  });
}

Status RunFit(const Options& options, Context& context) {
  RETURN_IF_ERROR(CheckForm(options));
  if (!options.names.empty() && !options.manifest) {
    return FailAs(ErrorKind::kUsage, "a server reads no files for its callers; POST the manifest");
  }
  ASSIGN_OR_RETURN(const render::Style style, ProseStyleOf(options, context, "fit"));
  ASSIGN_OR_RETURN(const FitFlags flags, FitFlags::Of(options));
  fit::Question question{.is_whole_spec = options.manifest.has_value()};
  ASSIGN_OR_RETURN(question.hardware, HardwareOf(options));
  ASSIGN_OR_RETURN(question.groups, ListOf(options.groups, "--group"));
  kube::Manifest manifest;
  if (options.manifest) {
    ASSIGN_OR_RETURN(manifest, ManifestIn(options, nullptr));
  }
  const std::string named =
      manifest.namespace_name.empty() ? options.namespace_name : manifest.namespace_name;
  question.weighs_quota = options.manifest || !named.empty();

  using GroupUse = state::Needs::GroupUse;
  ASSIGN_OR_RETURN(const auto inquiry,
                   OpenForScheduling(options, context, named,
                                     {.at_home = true,
                                      .group_use = question.groups.empty() ? GroupUse::kNone
                                                                           : GroupUse::kNeeded}));
  const state::Needs& needs = inquiry->needs();
  const std::string home = needs.asked_namespace.empty() ? "default" : needs.asked_namespace;
  if (const Status seen = RequireSight(question.weighs_quota ? home : "", context.Sight()); !seen) {
    return FailAs(seen.error().kind, "{}. Name the namespace of the job", seen.error().message);
  }
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  const state::Cluster& cluster = reading.cluster;
  RETURN_IF_ERROR(RequireGroups(question.groups, cluster));

  const LimitRange defaults = question.weighs_quota ? fit::DefaultsIn(home, cluster) : LimitRange();
  if (!options.manifest) {
    manifest.sets = {flags.Pods(defaults)};
  } else if (!defaults.requests.empty()) {
    ASSIGN_OR_RETURN(manifest, ManifestIn(options, &defaults));
  }
  for (const PodSet& set : manifest.sets) {
    fit::Shape& shape = question.shapes.emplace_back(fit::ShapeOf(set, home));
    shape.count = flags.pods.value_or(shape.count);
    if (manifest.sets.size() == 1) shape.role.clear();
    flags.Constrain(shape.pod);
  }
  question.companions = std::move(manifest.companions);
  question.unevaluated = std::move(manifest.unevaluated);
  RETURN_IF_ERROR(fit::CheckSize(question));

  fit::Answer answer =
      fit::Fit(question, cluster, needs, [&] { return context.WithHistory(cluster, needs); });
  DropMootWarnings(answer.warnings, question.weighs_quota);
  if (!manifest.queue.empty() && answer.fits != false) {
    answer.warnings.push_back(
        {"queue", "scheduling", "",
         fmt::format("this is of the nodes. Whether the queue {} admits it is not weighed",
                     Excerpt(manifest.queue))});
  }
  if (!manifest.countless.empty()) {
    answer.warnings.push_back(
        {"no-count", "scheduling", "",
         fmt::format("without `replicas`, no pods are made or weighed for: {}",
                     Excerpt(Join(manifest.countless, ", ")))});
  }
  if (!render::IsDocument(style.format)) context.Warn(answer.warnings);
  context.SetExitStatus(!answer.fits ? kExitCannotTell : *answer.fits ? 0 : kExitNo);
  return context.Print(render::RenderFit(
      answer, {question.weighs_quota ? home : "", manifest.kind, manifest.name, manifest.minimum},
      style));
}

}  // namespace

Command FitCommand() {
  return {.name = "fit",
          .arguments = "[MANIFEST]",
          .summary = "Whether a job would be placed now, where, and else what is in its way",
          .examples =
              "  xpuview fit --pods 4 --request nvidia.com/gpu=8,cpu=16 --model h100\n"
              "  xpuview fit job.yaml              # exit status 3 is no, and 4 is cannot tell\n"
              "  helm template ./chart | xpuview fit - -n vision\n",
          .groups = kInquiryGroups | kInGroupGroup | kHardwareGroup | kFitGroup | kMetricsGroup,
          .offer = Offer::kFiles,
          .route = "/v1/fit",
          .run = RunFit};
}

}  // namespace xpuview::command
