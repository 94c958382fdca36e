// One request that has passed the gate, or is about to.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "access/gate.h"
#include "http/exchange.h"
#include "ledger/answers.h"
#include "render/datum.h"

namespace xpuview::server {

inline constexpr std::string_view kJsonType = "application/json";

// By status.
using ReplyCounts = std::array<std::atomic<std::int64_t>, 600>;

// Use it from one thread at a time.
class Call {
 public:
  Call(std::shared_ptr<http::Exchange> exchange, ReplyCounts& counts)
      : exchange_(std::move(exchange)), counts_(counts) {}

  const http::Request& request() const { return exchange_->request(); }
  http::Exchange& exchange() { return *exchange_; }

  std::string_view path;  // The request's, without the base path.
  std::string subject;    // What follows the route in the path, decoded.
  http::Fields parameters;
  http::Fields headers;  // For the reply, whatever it is.
  std::shared_ptr<const access::Caller> caller;
  bool compresses = false;  // Its reply, if the client takes that.

  // The last of that name.
  std::optional<std::string_view> Parameter(std::string_view name) const;
  // kUsage for a parameter that is not among them, since a filter that is ignored misleads.
  Status AllowOnly(const std::vector<std::string>& names,
                   const std::vector<std::string>& repeatable = {}) const;

  // Empty for a caller who sees all. It must not outlive the call, and refuses what it cannot
  // decide, so RequireNoDoubt before answering.
  ledger::Sight Sight();
  // Forgets what Sight has found, and fails if the caller's login has ended. For streams.
  Status ReviewAgain();
  // Keeps a refusal by the gate for Refuse to send.
  Failure Refused(access::Refusal refusal);
  // Fails if the gate could not decide something.
  Status RequireNoDoubt() const;

  void Reply(int status, std::string_view type, std::string body);
  void ReplyJson(int status, const render::Datum& body);
  void BeginStream(std::string_view type);
  void SetCandidates(const std::vector<ledger::JobStatus>& jobs) { candidates_ = jobs; }
  // {"error": {"code", "message"}}, and any candidates beside it. A stream that has begun is cut.
  void Refuse(const Error& error);

 private:
  http::Response Head(int status, std::string_view type);

  std::shared_ptr<http::Exchange> exchange_;
  ReplyCounts& counts_;
  std::map<std::string, bool, std::less<>> seen_;
  std::optional<access::Refusal> refusal_;
  std::vector<ledger::JobStatus> candidates_;
  bool has_begun_ = false;
};

}  // namespace xpuview::server
