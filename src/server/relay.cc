#include "server/relay.h"

#include <algorithm>
#include <array>

namespace xpuview::server {
namespace {

constexpr std::string_view kSecretHeader = "xpuview-relay-secret";
constexpr std::string_view kPeerHeader = "xpuview-relay-peer";
constexpr std::string_view kAccessHeader = "xpuview-relay-access";
constexpr Milliseconds kFollowerMemory = 60'000;

// Those that are of one connection, or of how its bytes are sent.
bool IsOfHop(std::string_view header) {
  constexpr std::array<std::string_view, 9> kNames = {
      "accept-encoding", "connection",        "content-length", "expect", "keep-alive", "te",
      "trailer",         "transfer-encoding", "upgrade"};
  return header.starts_with("xpuview-relay-") ||
         std::count(kNames.begin(), kNames.end(), header) > 0;
}

class RelayedExchange final : public http::Exchange {
 public:
  explicit RelayedExchange(std::shared_ptr<http::Exchange> inner)
      : inner_(std::move(inner)), request_(inner_->request()) {
    request_.peer = std::string(request_.Header(kPeerHeader).value_or(request_.peer));
  }

  const http::Request& request() const override { return request_; }
  void Reply(http::Response response) override { inner_->Reply(std::move(response)); }
  void Begin(http::Response head) override { inner_->Begin(std::move(head)); }
  bool Write(std::string piece) override { return inner_->Write(std::move(piece)); }
  void End() override { inner_->End(); }
  bool IsOpen() const override { return inner_->IsOpen(); }

 private:
  const std::shared_ptr<http::Exchange> inner_;
  http::Request request_;
};

void HandBack(Result<http::Response> response, Call& call) {
  if (!response) {
    return call.Refuse(
        Within("the replica that leads may not have had this", response.error()).value());
  }
  std::string type;
  for (auto& [name, value] : response->headers) {
    if (name == "content-type") type = value;
    if (name == "retry-after" || name == "www-authenticate" || name.starts_with("xpuview-")) {
      call.headers.emplace_back(name, std::move(value));
    }
  }
  call.Reply(response->status, type, std::move(response->body));
}

}  // namespace

Result<std::unique_ptr<Relay>> Relay::Start(const Leadership& leadership, bool is_open) {
  std::unique_ptr<Relay> relay(new Relay(leadership, is_open));
  ASSIGN_OR_RETURN(relay->for_others_, http::Forwarder::Start());
  ASSIGN_OR_RETURN(relay->for_itself_, http::Forwarder::Start());
  return relay;
}

Status Relay::Pass(const std::shared_ptr<Call>& call) {
  const std::optional<ledger::ReplicaAddress> leader = leadership_.OtherLeader();
  // One that was relayed already is not passed on, so that none goes round.
  if (!leader || IsOfReplica(call->request())) {
    return FailAs(ErrorKind::kNotReady, "no replica leads just now; try again");
  }
  http::Request request = call->request();
  request.path = call->path;
  std::erase_if(request.headers, [](const auto& header) { return IsOfHop(header.first); });
  request.headers.emplace_back(kPeerHeader, request.peer);
  for_others_->Send(ErrandTo(
      *leader, std::move(request), [call] { return call->exchange().IsOpen(); },
      [call](Result<http::Response> response) { HandBack(std::move(response), *call); }));
  return {};
}

void Relay::Ask(const ledger::ReplicaAddress& leader, http::Request request,
                std::function<bool()> is_wanted, std::function<void(Result<http::Response>)> done) {
  for_itself_->Send(ErrandTo(leader, std::move(request), std::move(is_wanted), std::move(done)));
}

http::Forwarder::Errand Relay::ErrandTo(const ledger::ReplicaAddress& leader, http::Request request,
                                        std::function<bool()> is_wanted,
                                        std::function<void(Result<http::Response>)> done) const {
  request.headers.emplace_back(kSecretHeader, leader.secret);
  request.headers.emplace_back(kAccessHeader, is_open_ ? "open" : "guarded");
  const auto still_leads = [this, secret = leader.secret, is_wanted = std::move(is_wanted)] {
    const std::optional<ledger::ReplicaAddress> present = leadership_.OtherLeader();
    return present && present->secret == secret && is_wanted();
  };
  return {leader.url, leader.certificate_digest, std::move(request), still_leads, std::move(done)};
}

bool Relay::IsOfReplica(const http::Request& request) {
  return request.Header(kSecretHeader).has_value();
}

Result<std::shared_ptr<http::Exchange>> Relay::Receive(std::shared_ptr<http::Exchange> exchange) {
  const http::Request& request = exchange->request();
  if (!leadership_.Leads() || !leadership_.IsOwnSecret(*request.Header(kSecretHeader))) {
    return FailAs(ErrorKind::kNotReady, "this is not the replica that leads; try again");
  }
  // Its callers would become operators.
  if (is_open_ != (request.Header(kAccessHeader) == "open")) {
    return Fail("one replica asks its callers to log in, and another does not. Set all alike");
  }
  const Milliseconds now = Uptime();
  const std::lock_guard lock(mutex_);
  std::erase_if(followers_,
                [&](const auto& entry) { return now - entry.second > kFollowerMemory; });
  followers_[request.peer] = now;
  return std::make_shared<RelayedExchange>(std::move(exchange));
}

bool Relay::IsFollower(const std::string& address) const {
  const std::lock_guard lock(mutex_);
  const auto found = followers_.find(address);
  return found != followers_.end() && Uptime() - found->second <= kFollowerMemory;
}

}  // namespace xpuview::server
