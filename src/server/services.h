// What the routes of one server share, and the routes.
#pragma once

#include <atomic>
#include <memory>

#include "access/gate.h"
#include "command/command.h"
#include "http/server.h"
#include "server/agent_scribe.h"
#include "server/call.h"
#include "server/cluster_trends.h"
#include "server/fault_keeper.h"
#include "server/lookout.h"
#include "server/pages.h"
#include "server/recorder.h"
#include "server/violation_watch.h"
#include "state/live_usage.h"
#include "webhook/sender.h"

namespace xpuview::server {

// All of it is thread-safe.
struct Services {
  Stop stop;
  ReplyCounts replies{};
  settings::Settings settings;
  std::unique_ptr<http::Server> http;
  std::unique_ptr<access::Gate> gate;
  std::unique_ptr<ledger::Ledger> ledger;
  std::unique_ptr<Leadership> leadership;
  std::unique_ptr<Relay> relay;  // Null without replicas, as is the mirror.
  std::unique_ptr<webhook::Sender> sender;
  std::shared_ptr<kube::Credentials> api;  // Null unless the cluster is live.
  std::unique_ptr<state::Fleet> fleet;
  std::unique_ptr<Mirror> mirror;
  std::unique_ptr<state::Live> live;
  std::unique_ptr<Recorder> recorder;
  std::unique_ptr<state::LiveUsage> usage;  // Null under --no-metrics.
  std::unique_ptr<FaultKeeper> faults;
  std::unique_ptr<AgentDesk> agents;
  std::unique_ptr<AgentScribe> scribe;
  std::unique_ptr<ViolationWatch> violations;
  std::unique_ptr<Lookout> lookout;
  ClusterTrends trends;
  Pages pages;
  std::atomic<std::int64_t> streams = 0;

  // Agents send theirs whether or not metrics are read.
  bool HasUsage() const { return usage || !fleet->Current()->empty(); }
};

// They answer the call, or leave that to the caller by failing.
Status ServeCommand(const command::Command& command, Call& call, Services& services);
Status ServeStatus(Call& call, Services& services);
Status ServeRequests(Call& call, Services& services);
Status ServeEvents(Call& call, Services& services);
Status ServeMetrics(Call& call, Services& services);
Status ServeOverview(Call& call, Services& services);
Status ServeMap(Call& call, Services& services);
Status ServeSearch(Call& call, Services& services);
Status ServeClusterTrends(Call& call, Services& services);
Status ServeNodeTrends(Call& call, Services& services);
Status ServeJobTrends(Call& call, Services& services);
// These three log the caller in themselves.
Status ServeSession(Call& call, Services& services);
Status ServeSignIn(Call& call, Services& services);
Status ServeSignOut(Call& call, Services& services);
// It logs the agent in itself, and may keep the call to answer it later.
Status ServeAgent(const std::shared_ptr<Call>& call, Services& services);

// The OpenAPI description.
std::string_view ApiDescription();

}  // namespace xpuview::server
