#include "state/feed.h"

namespace xpuview::state {

Feed::Feed(FeedContext& context, std::vector<kube::Query> choices, kube::Sink& sink)
    : context_(context), choices_(std::move(choices)), sink_(sink), thread_([this] { Run(); }) {}

void Feed::Run() {
  kube::Client client(context_.credentials, context_.stop, context_.count);
  State first{.settled = true};
  std::string version;
  const kube::Query* tried = &choices_.front();
  for (const kube::Query& query : choices_) {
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
    // A narrower namespace may help against a refusal, and an older version against a 404.
    const bool may_narrow =
        kind == ErrorKind::kForbidden && choices_.back().version == query.version;
    if (!may_narrow && kind != ErrorKind::kNotFound) break;
  }
  first.current_at = Now();
  Update([&](State& state) { state = first; });
  if (!context_.follow || (first.failure && first.failure->kind != ErrorKind::kFailed)) return;

  // After a list that failed there is no version, so this starts by trying it again.
  const Error end =
      kube::Follow(client, *tried, version, sink_, [&](const std::optional<Error>& trouble) {
        Update([&](State& state) {
          state.trouble = trouble;
          if (trouble) return;
          state.current_at = Now();
          state.listed = *tried;
          state.failure.reset();
        });
      });
  Update([&](State& state) { state.failure = end; });
}

void Feed::Update(FunctionRef<void(State&)> change) {
  const std::lock_guard lock(context_.mutex);
  change(state_);
  context_.settled.notify_all();
}

}  // namespace xpuview::state
