// Decides who a request is from, and what they may see and do.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/stop.h"
#include "http/exchange.h"
#include "kube/api/credentials.h"
#include "kube/api/review.h"
#include "settings/server_settings.h"

namespace xpuview::access {

// Why a request goes no further. The code is for programs, as in {"error": {"code", "message"}}.
struct Refusal {
  int status = 403;
  std::string code;
  std::string message;
  http::Fields headers;
};
template <typename T>
using Admitted = tl::expected<T, Refusal>;

// The pod to which a service account's token is bound.
struct Worker {
  std::string namespace_name;
  std::string pod;
  std::string pod_uid;
};

// What an agent's token is bound to: a node, or else a pod, and so to that pod's node.
struct NodeBinding {
  std::string node;
  Worker pod;
};

// Of the rights that only our server asks about.
inline constexpr std::string_view kOwnGroup = "xpuview";

// Thread-safe. Each question may wait for the API server, and is refused with 503 if that cannot
// say. Answers are remembered briefly, so one that is kept for a stream follows changes of rights.
class Caller {
 public:
  virtual ~Caller() = default;
  virtual const std::string& name() const = 0;

  // Refused once the token that they came with no longer holds.
  virtual Admitted<void> Renew() const = 0;
  // Whether they may list the pods of that namespace, or of all for an empty one.
  virtual Admitted<bool> SeesPods(std::string_view namespace_name) const = 0;
  virtual Admitted<bool> SeesEvents(std::string_view namespace_name) const = 0;
  // Refused unless they may patch that node.
  virtual Admitted<void> Operates(std::string_view node) const = 0;
  // Refused unless they may delete that resource of our own group, named after the node.
  virtual Admitted<void> Deletes(std::string_view resource, std::string_view node) const = 0;
  // Refused unless they came with a pod's token. Absent for an operator on loopback without one.
  virtual Admitted<std::optional<Worker>> AsWorker() const = 0;
};

struct GateOptions {
  settings::AccessSettings access;
  std::int64_t requests_per_second = 0;
  bool is_loopback = true;                 // Of the address that the server listens on.
  std::shared_ptr<kube::Credentials> api;  // Null unless the cluster is live.

  // For tests.
  std::shared_ptr<kube::Reviewer> reviewer;  // Is asked in place of `api`.
  std::function<Milliseconds()> clock = Uptime;
};

// Thread-safe.
class Gate {
 public:
  // kUsage for an address beyond loopback with no way of access, and for one that needs a live
  // cluster without it. `stop` ends any wait for the API server, and must outlive the gate.
  static Result<std::unique_ptr<Gate>> Open(GateOptions options, const Stop& stop);
  ~Gate();

  // Checks Host and Origin, and never waits. Returns the headers that every reply to it needs.
  Admitted<http::Fields> Screen(const http::Request& request) const;
  // Logs the caller in, and counts the request against their rate. It may wait for the API server.
  Admitted<std::shared_ptr<const Caller>> Admit(const http::Request& request);
  // The same for an agent. Absent for one on loopback that needs no token, and has sent none.
  Admitted<std::optional<NodeBinding>> AdmitAgent(const http::Request& request);
  // Whether every caller is an operator or may read all, so that Admit never waits.
  bool IsOpen() const;

 private:
  struct Parts;
  explicit Gate(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

}  // namespace xpuview::access
