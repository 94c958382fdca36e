#include "command/fit_flags.h"

#include "base/text.h"
#include "command/inquiry.h"
#include "kube/manifest/manifest.h"

namespace xpuview::command {
namespace {

Failure Misused(std::string_view flag, std::string_view value, std::string_view cause) {
  return FailAs(ErrorKind::kUsage, "{} {}: {}", flag, Excerpt(value), cause);
}

Status AddRequest(std::string_view piece, Resources& requests) {
  const std::size_t mark = piece.find('=');
  if (mark == std::string_view::npos) {
    return Misused("--request", piece, "write it as NAME=AMOUNT, such as nvidia.com/gpu=8,cpu=16");
  }
  const std::string_view name = Trim(piece.substr(0, mark));
  const Result<Quantity> amount = kube::CheckResourceName(name).and_then(
      [&] { return kube::AmountOf(name, piece.substr(mark + 1)); });
  if (!amount) return Misused("--request", piece, amount.error().message);
  if (requests.Find(name) != nullptr) {
    return Misused("--request", piece, "that resource is given twice");
  }
  requests.Set(name, *amount);
  return {};
}

// As `kubectl taint` writes one: KEY[=VALUE][:EFFECT].
Result<Toleration> TolerationOf(std::string_view piece) {
  if (piece == "all" || piece == "*") return Toleration{.op = "Exists"};
  const std::size_t colon = std::min(piece.find(':'), piece.size());
  const std::size_t equals = std::min(piece.find('='), colon);
  Toleration toleration{std::string(piece.substr(0, equals)), equals < colon ? "Equal" : "Exists"};
  if (equals < colon) toleration.value = piece.substr(equals + 1, colon - equals - 1);
  if (colon < piece.size()) toleration.effect = piece.substr(colon + 1);
  const Status sound = kube::CheckToleration(toleration);
  if (!sound) return Misused("--tolerate", piece, sound.error().message);
  return toleration;
}

}  // namespace

Result<FitFlags> FitFlags::Of(const Options& options) {
  FitFlags flags;
  if (!options.pods.empty()) {
    flags.pods = ParseInt(Trim(options.pods));
    if (!(flags.pods > 0) || flags.pods > fit::kMostPods) {
      return FailAs(ErrorKind::kUsage, "--pods is a whole number from 1 to {}, not '{}'",
                    fit::kMostPods, Excerpt(options.pods));
    }
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> requests, ListOf(options.requests, "--request"));
  for (const std::string& piece : requests) RETURN_IF_ERROR(AddRequest(piece, flags.requests));
  ASSIGN_OR_RETURN(const std::vector<std::string> taints,
                   ListOf(options.tolerations, "--tolerate"));
  for (const std::string& piece : taints) {
    ASSIGN_OR_RETURN(flags.tolerations.emplace_back(), TolerationOf(piece));
  }
  ASSIGN_OR_RETURN(flags.selector, Selector::Parse(options.selector));
  return flags;
}

PodSet FitFlags::Pods(const LimitRange& defaults) const {
  PodSet set{.count = pods.value_or(1), .requests = defaults.requests, .containers = {{"main"}}};
  for (const auto& [name, amount] : requests) {
    set.requests.Set(name, amount);
    if (IsExtendedResource(name)) set.containers[0].extended.Set(name, amount);
  }
  // A limit is at least the request.
  set.limits = defaults.limits;
  set.limits.RaiseTo(set.requests);
  return set;
}

void FitFlags::Constrain(Pod& pod) const {
  pod.nodes.Edit([&](NodeChoice& nodes) {
    nodes.required.insert(nodes.required.end(), selector.rules().begin(), selector.rules().end());
  });
  pod.scheduling.Edit([&](Scheduling& scheduling) {
    scheduling.tolerations.insert(scheduling.tolerations.end(), tolerations.begin(),
                                  tolerations.end());
  });
}

}  // namespace xpuview::command
