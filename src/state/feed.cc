#include "state/feed.h"

#include <algorithm>

namespace xpuview::state {

Feed::Feed(FeedContext& context, Request request, kube::Sink& sink)
    : context_(context), request_(std::move(request)), sink_(sink), thread_([this] { Run(); }) {}

void Feed::Run() {
  constexpr Milliseconds kSoon = 2000;
  constexpr Milliseconds kSeldom = 60'000;
  Attempt();
  for (Milliseconds wait = kSoon; context_.persist && context_.stop.Sleep(wait);
       wait = std::min(2 * wait, kSeldom)) {
    Attempt();
  }
}

void Feed::Attempt() {
  kube::Client client(context_.credentials, context_.stop, context_.count);
  State first{.settled = true};
  std::string version;
  const kube::Query* tried = nullptr;
  for (const kube::Query& query : request_.choices) {
    // A narrower namespace may help against a refusal, and an older version against a 404.
    if (tried != nullptr) {
      const bool same_scope = query.namespace_name == tried->namespace_name;
      if (same_scope != (first.failure->kind == ErrorKind::kNotFound)) continue;
    }
    tried = &query;
    Result<std::string> listed = kube::List(client, query, context_.freshness, sink_);
    if (listed) {
      first.listed = query;
      first.failure.reset();
      version = std::move(*listed);
      break;
    }
    const ErrorKind kind = listed.error().kind;
    if (kind == ErrorKind::kForbidden && !first.refusal) first.refusal = listed.error();
    first.failure = listed.error();
    if (kind != ErrorKind::kForbidden && kind != ErrorKind::kNotFound) break;
  }
  first.current_at = Now();
  // A kind that is no longer served has no objects.
  if (state_.listed && first.failure && first.failure->kind == ErrorKind::kNotFound) {
    sink_.BeginSync();
    sink_.CommitSync();
  }
  Update([&](State& state) {
    first.breaks = state.breaks;
    state = first;
  });
  if (!context_.follow || (first.failure && first.failure->kind != ErrorKind::kFailed)) return;

  // After a list that failed there is no version, so this starts by trying it again.
  const auto report = [&](const std::optional<Error>& trouble) {
    Update([&](State& state) {
      state.trouble = trouble;
      state.breaks += trouble ? 1 : 0;
      if (trouble) return;
      state.current_at = Now();
      state.listed = *tried;
      state.failure.reset();
    });
  };
  const Error end = kube::Follow(client, *tried, version, sink_, report, context_.persist);
  Update([&](State& state) { state.failure = end; });
}

void Feed::Update(FunctionRef<void(State&)> change) {
  const std::lock_guard lock(context_.mutex);
  change(state_);
  context_.settled.notify_all();
}

}  // namespace xpuview::state
