// GET /v1/overview, /v1/map and /v1/search.
#include "server/console_routes.h"

#include "command/inquiry.h"
#include "console/overview.h"
#include "console/search.h"
#include "server/served_source.h"
#include "view/conceal.h"

namespace xpuview::server {
namespace {

std::vector<Warning> Restrictions(Call& call) {
  const std::optional<Warning> restriction = RestrictionOf(call);
  return restriction ? std::vector{*restriction} : std::vector<Warning>();
}

template <typename Make>
Status ServeDigest(Call& call, Services& services, std::vector<Warning> warnings,
                   const Make& make) {
  RETURN_IF_ERROR(call.AllowOnly({"group"}, {"group"}));
  ASSIGN_OR_RETURN(const ConsoleScope scope, ScopeOf(call, services));
  ASSIGN_OR_RETURN(const auto digest, services.lookout->Current(scope.cluster.groups()));
  for (const Warning& warning : digest->warnings) {
    const ResourceGroup* group = scope.cluster.groups().Of(warning.object);
    if (group == nullptr || scope.needs.AdmitsGroup(group)) warnings.push_back(warning);
  }
  return ReplyToConsole(make(*digest, scope), std::move(warnings), digest->as_of, scope, call);
}

}  // namespace

Result<ConsoleScope> ScopeOf(Call& call, Services& services) {
  std::vector<std::string> given;
  for (const auto& [name, value] : call.parameters) {
    if (name == "group") given.push_back(value);
  }
  state::Needs needs{.jobs = true, .demand = true, .sight = call.Sight()};
  ASSIGN_OR_RETURN(needs.groups, command::ListOf(given, "group"));
  using GroupUse = state::Needs::GroupUse;
  needs.group_use = given.empty() ? GroupUse::kShown : GroupUse::kNeeded;
  ASSIGN_OR_RETURN(state::Cluster cluster, ClusterFor(needs, call, services));
  RETURN_IF_ERROR(command::RequireGroups(needs.groups, cluster));
  return ConsoleScope{std::move(needs), std::move(cluster)};
}

Status ReplyToConsole(render::Datum document, std::vector<Warning> warnings, Time as_of,
                      const ConsoleScope& scope, Call& call) {
  const std::vector<Warning>& of_cluster = scope.cluster.provenance().warnings;
  warnings.insert(warnings.begin(), of_cluster.begin(), of_cluster.end());
  view::ConcealWarnings(warnings, scope.needs);
  warnings = render::FewOfEach(warnings);
  document.Set("warnings", render::WarningsDatum(warnings));
  document.Set("asOf", FormatTime(as_of));
  RETURN_IF_ERROR(call.RequireNoDoubt());
  call.headers.emplace_back("Xpuview-As-Of", FormatTime(as_of));
  if (command::IsStale(warnings)) call.headers.emplace_back("Xpuview-Warnings", "stale");
  call.ReplyJson(200, document);
  return {};
}

Status ServeOverview(Call& call, Services& services) {
  return ServeDigest(call, services, Restrictions(call),
                     [](const console::Digest& digest, const ConsoleScope& scope) {
                       return console::OverviewOf(digest, scope.cluster, scope.needs);
                     });
}

Status ServeMap(Call& call, Services& services) {
  return ServeDigest(call, services, {},
                     [](const console::Digest& digest, const ConsoleScope& scope) {
                       return console::MapOf(digest, scope.needs);
                     });
}

Status ServeSearch(Call& call, Services& services) {
  RETURN_IF_ERROR(call.AllowOnly({"q"}));
  ASSIGN_OR_RETURN(const ConsoleScope scope, ScopeOf(call, services));
  ASSIGN_OR_RETURN(const auto digest, services.lookout->Current(scope.cluster.groups()));
  ASSIGN_OR_RETURN(render::Datum found,
                   console::Search(call.Parameter("q").value_or(""), *digest, scope.cluster,
                                   *services.ledger, scope.needs.sight));
  return ReplyToConsole(std::move(found), Restrictions(call), scope.cluster.provenance().as_of,
                        scope, call);
}

}  // namespace xpuview::server
