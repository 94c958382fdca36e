// /v1/session: who the console's user is, and signing in and out.
#include <algorithm>

#include "access/callers.h"
#include "access/cookie.h"
#include "base/json.h"
#include "base/text.h"
#include "server/services.h"

namespace xpuview::server {
namespace {

// Here, because to list the groups is to count every node.
render::Datum GroupNames(const Result<state::Cluster>& cluster) {
  if (!cluster) return {};
  std::vector<std::string> names;
  for (const ResourceGroup& group : cluster->groups().all()) names.push_back(group.name);
  return names;
}

// `caller` is null for one who has yet to sign in.
Result<render::Datum> SessionOf(const access::Caller* caller, bool has_cookie, Call& call,
                                const Services& services) {
  const settings::ServerSettings& server = services.settings.server;
  const bool is_named = caller != nullptr && caller->name() != access::kAnonymous;
  const access::Admitted<bool> sees_all = caller != nullptr ? caller->SeesPods("") : false;
  if (!sees_all) return call.Refused(sees_all.error());
  const bool is_open = services.gate->IsOpen();
  const Result<state::Cluster> cluster = services.live->Objects();
  // Every page asks for this often, also one that seldom asks for anything else.
  if (caller != nullptr && cluster && command::IsStale(cluster->provenance().warnings)) {
    call.headers.emplace_back("Xpuview-As-Of", FormatTime(cluster->provenance().as_of));
    call.headers.emplace_back("Xpuview-Warnings", "stale");
  }
  return render::Datum::Object{
      {"user", is_named ? render::Datum(caller->name()) : render::Datum()},
      {"signIn", server.access.tokens ? "token"
                 : is_open            ? "none"
                                      : "proxy"},
      {"canRead", caller != nullptr},
      {"signedIn", is_named && !is_open},
      {"canSignOut", is_named && has_cookie},
      {"seesAll", *sees_all},
      {"readOnly", !is_named},
      {"cluster", caller != nullptr ? render::Datum(server.cluster) : render::Datum()},
      {"version", caller != nullptr ? render::Datum(XPUVIEW_VERSION) : render::Datum()},
      {"groups", caller != nullptr ? GroupNames(cluster) : render::Datum()},
      {"demo", services.live->is_demo()}};
}

void AddHeaders(const http::Fields& headers, Call& call) {
  call.headers.insert(call.headers.end(), headers.begin(), headers.end());
}

// As it would be without the console's cookie, or any other token.
http::Request WithoutToken(http::Request request) {
  std::erase_if(request.headers, [](const auto& header) {
    return header.first == "cookie" || header.first == "authorization";
  });
  return request;
}

Status Describe(const http::Request& request, Call& call, Services& services) {
  const auto caller = services.gate->Admit(request);
  if (!caller && caller.error().status != 401) return call.Refused(caller.error());
  const bool has_cookie = access::UnsealToken(request).has_value();
  if (!caller && has_cookie) return ServeSignOut(call, services);
  ASSIGN_OR_RETURN(const render::Datum session,
                   SessionOf(caller ? caller->get() : nullptr, has_cookie, call, services));
  call.ReplyJson(200, session);
  return {};
}

}  // namespace

Status ServeSession(Call& call, Services& services) {
  RETURN_IF_ERROR(call.AllowOnly({}));
  return Describe(call.request(), call, services);
}

Status ServeSignIn(Call& call, Services& services) {
  RETURN_IF_ERROR(call.AllowOnly({}));
  const settings::ServerSettings& server = services.settings.server;
  if (!server.access.tokens) return FailAs(ErrorKind::kUsage, "this server takes no tokens");
  JsonParser parser;
  std::string_view token =
      Trim(parser.Parse(call.request().body).value_or(Json())["token"].StringOrEmpty());
  if (token.empty()) return FailAs(ErrorKind::kUsage, R"(the body must be {{"token": "..."}})");
  ConsumePrefix(token, "Bearer ");
  ASSIGN_OR_RETURN(const access::SealedToken sealed,
                   access::SealToken(token, call.request(), server.base_path));
  http::Request with_token = WithoutToken(call.request());
  with_token.headers.emplace_back("authorization", fmt::format("Bearer {}", token));
  const auto caller = services.gate->Admit(with_token);
  if (!caller) return call.Refused(caller.error());
  ASSIGN_OR_RETURN(render::Datum session, SessionOf(caller->get(), true, call, services));
  session.Set("key", sealed.key);
  AddHeaders(sealed.cookies, call);
  call.ReplyJson(200, session);
  return {};
}

Status ServeSignOut(Call& call, Services& services) {
  RETURN_IF_ERROR(call.AllowOnly({}));
  AddHeaders(access::ForgetToken(call.request(), services.settings.server.base_path), call);
  return Describe(WithoutToken(call.request()), call, services);
}

}  // namespace xpuview::server
