#include "state/assess.h"

#include <algorithm>
#include <utility>

namespace xpuview::state {
namespace {

constexpr std::string_view kNamespaceHint = ", or name a namespace of yours with -n";
constexpr std::string_view kGroupsHint =
    ". Grant list and watch on that ConfigMap, or set `groupsConfigMap: none` to go by node pools";

// Once for all feeds that list the same resource for the same reason.
void Warn(const Feed& feed, const std::string& code, std::string message, Provenance& provenance) {
  const Request& request = feed.request();
  const std::string resource = request.query().Resource();
  Warning warning{code, request.source.empty() ? resource : request.source,
                  request.source.empty() ? "" : resource, std::move(message)};
  std::vector<Warning>& warnings = provenance.warnings;
  if (!request.lost.empty() &&
      std::none_of(warnings.begin(), warnings.end(), [&](const Warning& known) {
        return known.code == code && known.source == warning.source &&
               known.object == warning.object &&
               (feed.kind() != Kind::kConfigMap || known == warning);
      })) {
    warnings.push_back(std::move(warning));
  }
}

void WarnOfFailure(const Feed& feed, const Error& failure, std::string_view lost,
                   std::string_view hint, Provenance& provenance) {
  const bool forbidden = failure.kind == ErrorKind::kForbidden;
  const Error cause = forbidden ? feed.state().refusal.value_or(failure) : failure;
  Warn(feed, forbidden ? "forbidden" : "unavailable",
       fmt::format("{}: {}{}", lost, cause.message, hint), provenance);
}

// Adds the feed's warnings.
Coverage Describe(const Feed& feed, const Needs& needs, Provenance& provenance) {
  const Feed::State& state = feed.state();
  const std::string resource = feed.request().query().Resource();
  if (state.failure) {
    // What a cluster does not serve, it has none of.
    if (state.failure->kind == ErrorKind::kNotFound && !feed.request().query().Group().empty()) {
      return Coverage::kAll;
    }
    std::string_view hint = feed.kind() == Kind::kPod ? kNamespaceHint : "";
    if (feed.request().purpose == Purpose::kGroups &&
        state.failure->kind == ErrorKind::kForbidden) {
      hint = kGroupsHint;
    }
    WarnOfFailure(feed, *state.failure,
                  state.listed ? "changes are not followed" : feed.request().lost, hint,
                  provenance);
    return state.listed ? Coverage::kPartial : Coverage::kNone;
  }
  if (state.trouble) {
    provenance.as_of = std::min(provenance.as_of, state.current_at);
    Warn(feed, "stale",
         fmt::format("{} are as of {}, and we keep trying: {}", resource,
                     FormatTime(state.current_at), state.trouble->message),
         provenance);
  }
  if (!state.refusal || !state.listed) return Coverage::kAll;
  // A namespace's pods have their claims and their owners in it.
  const bool matters = feed.kind() == Kind::kPod || (needs.subject == Needs::Subject::kNodes &&
                                                     feed.request().purpose == Purpose::kAnswer);
  if (matters) {
    Warn(feed, "partial",
         fmt::format("partial answer, from the {} of namespace {} alone: {}", resource,
                     state.listed->namespace_name, state.refusal->message),
         provenance);
  }
  return Coverage::kPartial;
}

}  // namespace

// Nodes and pods can each do without the other if it is forbidden, but not if it broke: that would
// turn a passing fault into an answer full of unknowns.
std::optional<Error> FatalError(const Feed& feed, const Needs& needs) {
  const Feed::State& state = feed.state();
  if (!state.failure || feed.request().purpose != Purpose::kAnswer ||
      (feed.kind() != Kind::kNode && feed.kind() != Kind::kPod)) {
    return std::nullopt;
  }
  if (state.failure->kind != ErrorKind::kForbidden || needs.serving) return state.failure;
  if (needs.subject == Needs::Subject::kNodes) return state.listed ? state.failure : std::nullopt;
  if (feed.kind() == Kind::kNode) return std::nullopt;
  if (state.listed) return state.failure;
  return Error{ErrorKind::kForbidden,
               state.refusal.value_or(*state.failure).message + std::string(kNamespaceHint)};
}

Result<Provenance> Assess(const std::list<Feed>& feeds, const Needs& needs) {
  Provenance provenance{.as_of = Now()};
  std::array<bool, kKindCount> seen{};
  for (const Feed& feed : feeds) {
    if (const auto error = FatalError(feed, needs)) return Failure(*error);
    const Request& request = feed.request();
    if (request.purpose == Purpose::kNeighbours) {
      if (const auto& failure =
              feed.state().refusal ? feed.state().refusal : feed.state().failure) {
        WarnOfFailure(feed, *failure, request.lost, "", provenance);
      }
      continue;
    }
    const Coverage coverage = Describe(feed, needs, provenance);
    if (request.purpose == Purpose::kGroups) provenance.groups_unread = coverage == Coverage::kNone;
    if (request.purpose != Purpose::kAnswer) continue;
    const bool is_first = !std::exchange(seen[static_cast<std::size_t>(feed.kind())], true);
    Coverage& overall = provenance.Of(feed.kind());
    // Each queue's list stands by itself.
    const bool adds_up = feed.kind() == Kind::kWorkload && overall != coverage;
    overall = is_first ? coverage : adds_up ? Coverage::kPartial : std::min(overall, coverage);
  }
  if (provenance.Of(Kind::kNode) == Coverage::kNone &&
      provenance.Of(Kind::kPod) == Coverage::kNone) {
    const std::optional<Error>& nodes = feeds.front().state().failure;
    return FailAs(ErrorKind::kForbidden, "{}, and for `list pods`{}",
                  nodes.value_or(Error()).message, kNamespaceHint);
  }
  return provenance;
}

}  // namespace xpuview::state
