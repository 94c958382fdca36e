#include "server/server.h"

#include <sys/resource.h>

#include "base/log.h"
#include "render/document.h"
#include "render/job_status.h"
#include "server/demo_history.h"
#include "server/page_route.h"
#include "server/router.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace xpuview::server {
namespace {

// glibc gives each busy thread a heap of its own, and lets each keep what a large answer took.
void LimitHeaps() {
#ifdef __GLIBC__
  mallopt(M_ARENA_MAX, 4);
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  // Each heap keeps so much at its top, where malloc_trim reaches only the first.
  mallopt(M_TRIM_THRESHOLD, 1 << 20);
#endif
}

// Each agent keeps a connection, and the usual soft limit is 1,024 files.
void RaiseFileLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// A large answer leaves holes in those heaps, which only this gives back.
void ReturnFreeMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

http::ServerOptions HttpOptionsOf(const Services& services) {
  const settings::ServerSettings& settings = services.settings.server;
  const settings::LimitSettings& limits = settings.limits;
  return {.address = settings.listen,
          .certificate_file = settings.certificate_file,
          .key_file = settings.key_file,
          .most_body_bytes = static_cast<std::size_t>(limits.body_bytes),
          .most_connections = static_cast<std::size_t>(limits.connections),
          .most_connections_of_peer = static_cast<std::size_t>(limits.connections_of_client),
          .speaks_for_many =
              [&services](const std::string& address) {
                return services.relay && services.relay->IsFollower(address);
              },
          .patience = limits.patience * 1000};
}

ledger::LedgerOptions LedgerOptionsOf(const settings::Settings& settings) {
  ledger::LedgerOptions options{.path = settings.server.database,
                                .cluster = settings.server.cluster,
                                .retention = settings.server.retention,
                                .request_retention = settings.server.request_retention,
                                .own_webhooks_model_only = settings.webhooks.own_model_only,
                                .holds = settings.server.holds,
                                .is_replica = ledger::IsUrl(settings.server.database)};
  for (const settings::Receiver& to : settings.webhooks.receivers) {
    options.subscribers.push_back({to.url, to.model_only, to.of_start, to.of_end, to.of_requests,
                                   to.namespaces, to.of_faults, to.of_violations});
  }
  options.webhook_body = [](const ledger::JobStatus& job, bool model_only) {
    return render::ToJson(render::StatusDatum(job, model_only), 0);
  };
  return options;
}

void ForgetGoneAgents(Services& services) {
  const Result<state::Cluster> cluster = services.live->Objects();
  if (!cluster) return;
  services.agents->Keep(
      [&](const std::string& node) { return cluster->FindNode(node) != nullptr; });
}

}  // namespace

struct Server::Parts {
  Services services;
  Router router{services};
  Milliseconds next_trim = 0;
};

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Result<std::unique_ptr<Server>> Server::Start(Setup setup) {
  LimitHeaps();
  RaiseFileLimit();
  auto parts = std::make_unique<Parts>();
  Services& services = parts->services;
  services.settings = std::move(setup.settings);
  settings::ServerSettings& settings = services.settings.server;
  ASSIGN_OR_RETURN(settings.base_path, CanonicalBasePath(settings.base_path));
  ASSIGN_OR_RETURN(const bool is_loopback, http::NamesLoopback(settings.listen));
  ASSIGN_OR_RETURN(services.gate,
                   access::Gate::Open({settings.access, settings.limits.requests_per_second,
                                       is_loopback, setup.api},
                                      services.stop));
  ASSIGN_OR_RETURN(services.http, http::Server::Listen(HttpOptionsOf(services)));
  if (services.http->IsLoopback() != is_loopback) {
    return Fail("{} has named two addresses in turn. Give an IP address", settings.listen);
  }
  ASSIGN_OR_RETURN(services.ledger, ledger::Ledger::Open(LedgerOptionsOf(services.settings)));
  ASSIGN_OR_RETURN(services.leadership, Leadership::Start(services.ledger->store(), *services.http,
                                                          settings, !setup.api));
  const Leadership& leadership = *services.leadership;
  if (setup.is_demo && leadership.Leads()) {
    ASSIGN_OR_RETURN(const state::Reading demo, setup.objects->Read());
    RETURN_IF_ERROR(WriteDemoHistory(demo.cluster, Now(), *services.ledger));
  }
  ASSIGN_OR_RETURN(const ledger::OpenItems open, services.ledger->StillOpen());
  ASSIGN_OR_RETURN(services.sender,
                   webhook::Sender::Start(services.settings.webhooks, *services.ledger,
                                          [&leadership] { return leadership.Leads(); }));

  Log(Level::kInfo, "listening",
      {{"url", services.http->url()},
       {"console", services.http->url() + settings.base_path + '/'},
       {"ledger", settings.database.empty() ? "temporary" : services.ledger->store().name()},
       {"version", XPUVIEW_VERSION}});
  if (settings.access.tokens && !services.http->IsLoopback() && settings.certificate_file.empty()) {
    Log(Level::kWarning, "callers' tokens travel in the clear; give --tls-cert and --tls-key");
  }
  services.api = setup.api;
  services.fleet = std::make_unique<state::Fleet>(settings.agents);
  if (leadership.HasReplicas()) {
    ASSIGN_OR_RETURN(services.relay, Relay::Start(leadership, services.gate->IsOpen()));
    services.mirror = std::make_unique<Mirror>(leadership, *services.relay, *services.fleet);
  }
  services.live = std::make_unique<state::Live>(std::move(setup.objects), setup.is_demo,
                                                [&services] { return services.fleet->Current(); });
  services.recorder = std::make_unique<Recorder>(*services.live, *services.ledger, open, leadership,
                                                 services.mirror.get(), services.settings,
                                                 [&services] { services.sender->Wake(); });
  if (setup.usage) {
    services.usage = std::make_unique<state::LiveUsage>(
        *services.live, state::LiveUsage::Options{*setup.usage, setup.api, settings.usage_interval,
                                                  [&services](const state::Cluster& polled) {
                                                    services.recorder->NoteUsage(polled);
                                                  }});
  }
  ASSIGN_OR_RETURN(services.faults, FaultKeeper::Start(*services.live, services.usage.get(),
                                                       *services.ledger, leadership, settings.holds,
                                                       [&services] { services.sender->Wake(); }));
  services.agents = std::make_unique<AgentDesk>(
      *services.fleet, settings.agents,
      [&services](AgentEvents events) { services.scribe->Add(std::move(events)); });
  services.scribe = std::make_unique<AgentScribe>(services);
  services.violations = std::make_unique<ViolationWatch>(services);
  services.lookout = std::make_unique<Lookout>(services);
  services.http->Start([&router = parts->router](std::shared_ptr<http::Exchange> exchange) {
    router.Handle(std::move(exchange));
  });
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

Server::~Server() {
  constexpr Milliseconds kGrace = 5000;
  Services& services = parts_->services;
  services.agents->Close();
  services.http->Stop(kGrace);
  services.stop.Request();
  if (services.usage) services.usage->Interrupt();
  parts_.reset();
  Log(Level::kInfo, "stopped");
}

std::optional<Error> Server::Check() {
  constexpr Milliseconds kTrimInterval = 5000;
  parts_->services.pages.DropExpired();
  parts_->services.agents->Tick();
  parts_->services.leadership->NoteSight(parts_->services.live->IsCurrent());
  if (Uptime() >= parts_->next_trim) {
    ForgetGoneAgents(parts_->services);
    ReturnFreeMemory();
    parts_->next_trim = Uptime() + kTrimInterval;
  }
  if (std::optional<Error> failure = parts_->services.recorder->failure()) return failure;
  return parts_->services.live->failure();
}

}  // namespace xpuview::server
