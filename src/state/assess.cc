#include "state/assess.h"

#include <algorithm>
#include <utility>

#include "kube/kinds.h"

namespace xpuview::state {
namespace {

constexpr std::string_view kNamespaceHint = ", or name a namespace of yours with -n";

std::string_view WhatIsLost(Kind kind) {
  switch (kind) {
    case Kind::kNode:
      return "totals, models and shares are unknown";
    case Kind::kPod:
      return "what is held and free is unknown";
    case Kind::kConfigMap:
      return "the links of topology nodes are unknown";
    case Kind::kEvent:
      return "events are unknown";
    case Kind::kResourceSlice:
      break;
  }
  return "cards under DRA, if any, are not seen";
}

// Once for all feeds of a kind.
void Warn(const Feed& feed, const std::string& code, std::string message, Provenance& provenance) {
  const std::string resource(kube::InfoOf(feed.kind()).resource);
  std::vector<Warning>& warnings = provenance.warnings;
  if (std::none_of(warnings.begin(), warnings.end(), [&](const Warning& known) {
        return known.code == code && known.source == resource;
      })) {
    warnings.push_back({code, resource, "", std::move(message)});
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
Coverage Describe(const Feed& feed, Provenance& provenance) {
  const Feed::State& state = feed.state();
  if (state.failure) {
    // A cluster that does not serve DRA has no slices.
    if (state.failure->kind == ErrorKind::kNotFound && feed.kind() == Kind::kResourceSlice) {
      return Coverage::kAll;
    }
    WarnOfFailure(feed, *state.failure,
                  state.listed ? "changes are not followed" : WhatIsLost(feed.kind()),
                  feed.kind() == Kind::kPod ? kNamespaceHint : "", provenance);
    return state.listed ? Coverage::kPartial : Coverage::kNone;
  }
  if (state.trouble) {
    provenance.as_of = std::min(provenance.as_of, state.current_at);
    Warn(feed, "stale",
         fmt::format("{} are as of {}, and we keep trying: {}", kube::InfoOf(feed.kind()).resource,
                     FormatTime(state.current_at), state.trouble->message),
         provenance);
  }
  if (!state.refusal || !state.listed) return Coverage::kAll;
  Warn(feed, "partial",
       fmt::format("partial answer, from the pods of namespace {} alone: {}",
                   state.listed->namespace_name, state.refusal->message),
       provenance);
  return Coverage::kPartial;
}

}  // namespace

// Nodes and pods can each do without the other if it is forbidden, but not if it broke: that would
// turn a passing fault into an answer full of unknowns.
std::optional<Error> FatalError(const Feed& feed, const Needs& needs) {
  const Feed::State& state = feed.state();
  if (!state.failure || (feed.kind() != Kind::kNode && feed.kind() != Kind::kPod)) {
    return std::nullopt;
  }
  if (state.failure->kind != ErrorKind::kForbidden) return state.failure;
  if (needs.subject == Needs::Subject::kNodes) return state.listed ? state.failure : std::nullopt;
  if (feed.kind() == Kind::kNode) return std::nullopt;
  if (state.listed) return state.failure;
  return Error{ErrorKind::kForbidden,
               state.refusal.value_or(*state.failure).message + std::string(kNamespaceHint)};
}

Result<Provenance> Assess(const std::list<Feed>& feeds, const std::list<Feed>& neighbours,
                          const Needs& needs) {
  Provenance provenance{.as_of = Now()};
  std::array<bool, kKindCount> seen{};
  for (const Feed& feed : feeds) {
    if (const auto error = FatalError(feed, needs)) return Failure(*error);
    const Coverage coverage = Describe(feed, provenance);
    const bool is_first = !std::exchange(seen[static_cast<std::size_t>(feed.kind())], true);
    Coverage& overall = provenance.Of(feed.kind());
    overall = is_first ? coverage : std::min(overall, coverage);
  }
  if (provenance.Of(Kind::kNode) == Coverage::kNone &&
      provenance.Of(Kind::kPod) == Coverage::kNone) {
    const std::optional<Error>& nodes = feeds.front().state().failure;
    return FailAs(ErrorKind::kForbidden, "{}, and for `list pods`{}",
                  nodes.value_or(Error()).message, kNamespaceHint);
  }
  for (const Feed& feed : neighbours) {
    if (const std::optional<Error>& failure = feed.state().failure) {
      WarnOfFailure(feed, *failure,
                    "a share is smaller than shown if others oversubscribe its card", "",
                    provenance);
    }
  }
  return provenance;
}

}  // namespace xpuview::state
