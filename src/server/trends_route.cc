// GET /v1/trends, /v1/trends/node and /v1/trends/job.
#include <algorithm>

#include "base/moment.h"
#include "base/text.h"
#include "command/status.h"
#include "server/console_routes.h"
#include "server/served_source.h"
#include "state/host_usage.h"

namespace xpuview::server {
namespace {

Result<Time> WindowOf(const Call& call) {
  const std::string_view text = call.Parameter("since").value_or("1d");
  const std::optional<Time> window = ParseSpan(text);
  if (window >= ParseSpan("1m") && window <= ParseSpan("90d")) return *window;
  return FailAs(ErrorKind::kUsage, "`since` is a length of time from 1m to 90d, not '{}'",
                Excerpt(text));
}

Result<std::string> Required(const Call& call, std::string_view name) {
  if (const auto value = call.Parameter(name); value && !value->empty()) return std::string(*value);
  return FailAs(ErrorKind::kUsage, "this route needs the parameter '{}'", name);
}

template <typename Make>
Status ServeTrend(Call& call, Services& services, const Make& make) {
  ASSIGN_OR_RETURN(const ConsoleScope scope, ScopeOf(call, services));
  state::Cluster measured = scope.cluster;
  if (services.usage) services.usage->AddTo(measured, {});
  if (const auto node = call.Parameter("node")) {
    state::AddHostUsage(measured, {.names = {std::string(*node)}}, /*takes_stale=*/true);
  }
  const console::Sources sources{measured,
                                 *services.ledger,
                                 services.lookout->samples(),
                                 services.usage ? services.usage->Archive() : std::nullopt,
                                 services.live->is_demo(),
                                 services.stop};
  ASSIGN_OR_RETURN(console::Trend trend, make(sources, scope.needs));
  // They say why a Prometheus was not asked.
  if (const Usage* usage = measured.usage()) {
    std::copy_if(usage->survey.warnings.begin(), usage->survey.warnings.end(),
                 std::back_inserter(trend.warnings),
                 [](const Warning& warning) { return warning.code == "unavailable"; });
  }
  return ReplyToConsole(console::TrendDatum(trend), trend.warnings,
                        scope.cluster.provenance().as_of, scope, call);
}

}  // namespace

Status ServeClusterTrends(Call& call, Services& services) {
  RETURN_IF_ERROR(call.AllowOnly({"group", "since"}, {"group"}));
  ASSIGN_OR_RETURN(const Time window, WindowOf(call));
  return ServeTrend(call, services,
                    [&](const console::Sources& sources, const state::Needs& needs) {
                      return services.trends.Of(sources, window, needs.groups);
                    });
}

Status ServeNodeTrends(Call& call, Services& services) {
  RETURN_IF_ERROR(call.AllowOnly({"node", "uuid", "index", "since"}));
  ASSIGN_OR_RETURN(const std::string node, Required(call, "node"));
  ASSIGN_OR_RETURN(const Time window, WindowOf(call));
  const std::optional<std::string_view> index = call.Parameter("index");
  if (index && !ParseInt(*index)) {
    return FailAs(ErrorKind::kUsage, "`index` is a whole number, not '{}'", Excerpt(*index));
  }
  return ServeTrend(call, services, [&](const console::Sources& sources, const state::Needs&) {
    return console::TrendOfNode(sources, console::Frame::UpTo(Now(), window), node,
                                std::string(call.Parameter("uuid").value_or("")),
                                ParseInt(index.value_or("")));
  });
}

Status ServeJobTrends(Call& call, Services& services) {
  RETURN_IF_ERROR(call.AllowOnly({"job", "namespace"}));
  ASSIGN_OR_RETURN(const std::string id, Required(call, "job"));
  const command::History history = HistoryFor(call, services);
  ASSIGN_OR_RETURN(
      const ledger::JobTenures tenures,
      services.ledger->TenuresOfJob(id, call.Parameter("namespace").value_or(""), call.Sight()));
  if (tenures.found.size() != 1) {
    call.SetCandidates(tenures.found);
    return Failure(command::WhyNoStatus(id, tenures.found, history, /*model_only=*/false));
  }
  return ServeTrend(call, services, [&](const console::Sources& sources, const state::Needs&) {
    return Result<console::Trend>(console::TrendOfJob(sources, tenures, Now()));
  });
}

}  // namespace xpuview::server
