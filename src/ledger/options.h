// How a ledger is opened.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ledger/answers.h"

namespace xpuview::ledger {

// While a cluster is watched, the record of that is at most so far behind the present.
inline constexpr Time kUsualLag = 5;

// Who is told when jobs start and end.
struct Subscriber {
  std::string url;
  bool model_only = false;
  bool of_start = true;
  bool of_end = true;
  bool of_requests = false;             // Request-level jobs too.
  std::vector<std::string> namespaces;  // Empty for all.
  std::optional<FaultLevel> of_faults;  // From this level up.
  bool of_violations = false;
};

struct LedgerOptions {
  // Or a postgres:// URL. Empty for one that lasts only as long as the object.
  std::string path;
  bool read_only = false;  // It must exist, and a server may be writing to it.
  // Empty, when read-only, for the only one that it has.
  std::string cluster = "default";
  bool is_guess = false;  // When read-only: if it has no such cluster, that counts as empty.
  bool or_first = false;  // If that is empty and it has several, the first by name.
  Time retention = 400 * Time{86'400};
  Time request_retention = 7 * Time{86'400};
  std::vector<Subscriber> subscribers;
  bool own_webhooks_model_only = true;
  std::function<std::string(const JobStatus&, bool model_only)> webhook_body;
  std::function<Time()> clock = Now;
  HoldTimes holds = kUsualHolds;
  bool is_replica = false;  // Another may be writing for this cluster.
};

}  // namespace xpuview::ledger
