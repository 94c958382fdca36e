#include "server/mirror.h"

#include <future>

#include "base/log.h"
#include "base/text.h"
#include "net/url.h"

namespace xpuview::server {

Status ServeEchoes(Call& call, state::Fleet& fleet) {
  ASSIGN_OR_RETURN(call.parameters, http::DecodeQuery(call.request().query));
  const state::Fleet::Wish wish{ParseInt(call.Parameter("revision").value_or("")).value_or(0),
                                std::string(call.Parameter("after").value_or("")),
                                call.Parameter("history") == "true"};
  call.Reply(200, kJsonType, wire::EncodeEchoes(fleet.Echoes(wish)));
  return {};
}

Mirror::Mirror(const Leadership& leadership, Relay& relay, state::Fleet& fleet)
    : leadership_(leadership), relay_(relay), fleet_(fleet), thread_([this] { Run(); }) {}

Mirror::~Mirror() {
  stop_.Request();
  thread_.join();
}

void Mirror::Run() {
  constexpr Milliseconds kTick = 250;
  constexpr Milliseconds kLongestBlip = 3000;
  Milliseconds sound_at = Uptime();
  do {
    const std::optional<ledger::ReplicaAddress> leader = leadership_.OtherLeader();
    const Status status = leadership_.Leads() ? Status()
                          : leader            ? CatchUpWith(*leader)
                                              : Fail("no replica leads");
    const std::lock_guard lock(mutex_);
    if (status) {
      sound_at = Uptime();
      trouble_.reset();
    } else if (!trouble_ && Uptime() - sound_at > kLongestBlip && !stop_.requested()) {
      Log(Level::kError, "cannot follow the leader, and will keep trying",
          {{"detail", status.error().message}});
      trouble_ = {
          "unavailable", "replicas", "",
          fmt::format("what agents tell has not reached this replica since {}: {}",
                      FormatTime(Now() - (Uptime() - sound_at) / 1000), status.error().message)};
    }
  } while (stop_.Sleep(kTick));
}

Status Mirror::CatchUpWith(const ledger::ReplicaAddress& leader) {
  if (std::exchange(secret_, leader.secret) != leader.secret) revision_ = 0;
  std::optional<std::int64_t> began_at;
  std::string last_node;
  for (bool is_last = false; !is_last;) {
    ASSIGN_OR_RETURN(wire::EchoPage page, Fetch(leader, last_node));
    // Its agents may be reporting here by now.
    if (leadership_.Leads()) return {};
    if (!began_at) began_at = page.revision;
    is_last = page.is_last || page.echoes.empty();
    for (wire::Echo& echo : page.echoes) {
      last_node = echo.host.node;
      if (!fleet_.Mirror(std::move(echo))) began_at = 0;  // So the next pass has all again.
    }
  }
  revision_ = began_at.value_or(0);
  has_caught_up_ = true;
  return {};
}

Result<wire::EchoPage> Mirror::Fetch(const ledger::ReplicaAddress& leader,
                                     const std::string& last_node) {
  constexpr Milliseconds kPatience = 10'000;
  const auto promise = std::make_shared<std::promise<Result<http::Response>>>();
  relay_.Ask(
      leader,
      {.method = "GET",
       .path = std::string(kEchoRoute),
       .query = fmt::format("revision={}&after={}&history={}", revision_,
                            net::PercentEncode(last_node), !has_caught_up_.load()),
       .headers = {{"host", "localhost"}}},
      [this, until = Uptime() + kPatience] { return !stop_.requested() && Uptime() < until; },
      [promise](Result<http::Response> response) { promise->set_value(std::move(response)); });
  ASSIGN_OR_RETURN(const http::Response response, promise->get_future().get());
  if (response.status == 200) return wire::DecodeEchoes(response.body);
  JsonParser parser;
  const Result<Json> refusal = parser.Parse(response.body);
  return Fail("{} answers {}: {}", leader.url, response.status,
              refusal ? (*refusal)["error"]["message"].StringOrEmpty() : "");
}

std::optional<Warning> Mirror::Trouble() const {
  const std::lock_guard lock(mutex_);
  return trouble_;
}

}  // namespace xpuview::server
