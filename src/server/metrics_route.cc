// GET /metrics.
#include "render/cluster_metrics.h"
#include "server/served_source.h"
#include "state/host_usage.h"

namespace xpuview::server {
namespace {

void AddOwnMetrics(const Services& services, render::Exposition& out) {
  const auto add = [&](std::string_view name, std::string_view help, auto value) {
    out.Family(name, help);
    out.Add({}, static_cast<double>(value));
  };
  out.Family("build_info", "Always 1, with the version.");
  out.Add({{"version", XPUVIEW_VERSION}}, 1);
  add("ready", "1 once the first lists are in.", services.recorder->HasCaughtUp());
  add("leader", "1 on the replica that records and sends webhooks.", services.leadership->Leads());
  add("ledger_up", "0 while the ledger cannot be written.", !services.recorder->Trouble());
  add("connections", "Open connections.", services.http->connections());
  add("streams", "Open event streams and watches.", services.streams.load());
  out.Family("replies_total", "Replies, by status.");
  for (std::size_t status = 0; status < services.replies.size(); ++status) {
    const std::int64_t count = services.replies[status];
    if (count > 0) out.Add({{"code", std::to_string(status)}}, static_cast<double>(count));
  }
  if (const Result<ledger::OutboxState> outbox = services.ledger->Outbox()) {
    add("webhooks_waiting", "Webhooks that have yet to be delivered.", outbox->waiting);
    add("webhooks_oldest_age_seconds", "How long the oldest has waited.",
        outbox->oldest ? Now() - *outbox->oldest : 0);
  }
  const webhook::Sender::Counts counts = services.sender->counts();
  add("webhooks_delivered_total", "Webhooks that a receiver has taken.", counts.delivered);
  add("webhooks_failed_tries_total", "Tries that have failed.", counts.failed);
  add("webhooks_given_up_total", "Webhooks that were never delivered.", counts.given_up);
}

}  // namespace

Status ServeMetrics(Call& call, Services& services) {
  render::Exposition out;
  AddOwnMetrics(services, out);
  state::Needs needs{.every_pod = true, .jobs = true, .demand = true, .sight = call.Sight()};
  if (Result<state::Cluster> cluster = ClusterFor(needs, call, services)) {
    // No figure here is of events, so their warnings are gone too.
    cluster->mutable_provenance().Of(Kind::kEvent) = Coverage::kNone;
    // A scrape does not wait for a source that is slow to give its first readings.
    needs.usage = services.HasUsage();
    if (services.usage) services.usage->AddLatestTo(*cluster);
    state::AddHostUsage(*cluster, needs, /*takes_stale=*/false);
    const Provenance& provenance = cluster->provenance();
    out.Family("stale", "1 while a watch is down, and the figures are from before that.");
    out.Add({}, command::IsStale(provenance.warnings) ? 1 : 0);
    out.Family("as_of_timestamp_seconds", "The time that the figures are of.");
    out.Add({}, static_cast<double>(provenance.as_of));
    render::AddClusterMetrics(*cluster, needs, out);
  }
  RETURN_IF_ERROR(call.RequireNoDoubt());
  call.Reply(200, "text/plain; version=0.0.4; charset=utf-8", out.Take());
  return {};
}

}  // namespace xpuview::server
