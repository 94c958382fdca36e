// The parts of the settings file that only `serve` reads.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/fault.h"

namespace xpuview::settings {

struct AccessSettings {
  bool tokens = false;                 // Kubernetes tokens are reviewed.
  std::vector<std::string> audiences;  // Empty for the API server's own.
  bool anonymous = false;              // Reading needs no login.
  // Addresses or CIDR ranges of the proxies whose identity headers are believed.
  std::vector<std::string> proxies;
  std::string user_header = "X-Forwarded-User";
  std::string groups_header = "X-Forwarded-Groups";
  std::vector<std::string> hosts;    // Further names by which the server may be called.
  std::vector<std::string> origins;  // Other sites whose pages may call it.
  Time cache_seconds = 30;           // For which a review stands.
  bool other_clusters = true;  // Those who see all namespaces see the ledger's other clusters too.
};

struct LimitSettings {
  std::int64_t body_bytes = 1 << 20;
  std::int64_t connections = 10'000;
  std::int64_t connections_of_client = 256;
  std::int64_t streams = 256;
  std::int64_t requests_per_second = 200;  // Of one caller, with twice as many at once.
  Time patience = 10;
  std::int64_t report_rows = 100'000;
};

// After how long a silence an agent's word is stale, and unknown.
struct AgentSettings {
  Time stale_after = 30;
  Time unknown_after = 120;
};

struct ServerSettings {
  std::string listen = "127.0.0.1:8750";
  std::string base_path;  // As it was given.
  std::string database;
  std::string cluster = "default";
  // The URL at which other replicas reach this one. Empty for the address from which it reaches
  // PostgreSQL, and its port.
  std::string advertise;
  Time lease_for = 10;  // How long after a leader falls silent another replica takes over.
  std::string certificate_file;
  std::string key_file;
  Time retention = 400 * Time{86'400};
  Time request_retention = 7 * Time{86'400};
  Time usage_interval = 15;
  AccessSettings access;
  LimitSettings limits;
  HoldTimes holds = kUsualHolds;
  AgentSettings agents;
};

struct Receiver {
  std::string url;
  std::string secret_file;  // Empty for the one that all share.
  bool model_only = false;
  bool of_start = true;
  bool of_end = true;
  bool of_requests = false;
  std::vector<std::string> namespaces;  // Empty for all.
  std::optional<FaultLevel> of_faults;  // From this level up.
  bool of_violations = false;
};

struct WebhookSettings {
  std::string secret_file;
  std::string authority_file;
  std::vector<Receiver> receivers;
  std::vector<std::string> allowed;  // The starts of the URLs that jobs may name themselves.
  bool own_model_only = true;        // Of what goes to those.
};

}  // namespace xpuview::settings
