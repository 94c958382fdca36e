#include "server/router.h"

#include <exception>

#include "access/cookie.h"
#include "base/text.h"
#include "server/page_route.h"

namespace xpuview::server {
namespace {

enum class Pace { kQuick, kSlow, kTrend, kStream, kAgent };

bool Follows(const Call& call) {
  const auto is_on = [&](std::string_view name) {
    const std::string value = Lowercase(call.Parameter(name).value_or("false"));
    return value != "false" && value != "0";
  };
  return is_on("watch") || is_on("refresh");
}

// The API is at the root too, for probes and agents.
std::string_view PathBelow(std::string_view base_path, std::string_view path) {
  std::string_view rest = path;
  return ConsumePrefix(rest, base_path) && (rest.empty() || rest.starts_with('/')) ? rest : path;
}

void ServeReadiness(Call& call, const Services& services) {
  const bool is_ready = services.recorder->HasCaughtUp() && !services.stop.requested();
  call.Reply(is_ready ? 200 : 503, "text/plain; charset=utf-8",
             is_ready ? "ok\n" : "not ready: see the server's log\n");
}

// Whatever goes wrong with one call, it is answered and the server goes on.
template <typename Work>
void Guarded(Call& call, const Work& work) {
  try {
    if (const Status status = work(); !status) call.Refuse(status.error());
  } catch (const std::exception& error) {
    call.Refuse({.message = error.what()});
  }
}

Failure TooBusy(Call& call, std::string message) {
  return call.Refused({429, "too-many-requests", std::move(message), {{"Retry-After", "1"}}});
}

}  // namespace

struct Router::Route {
  Pace pace = Pace::kSlow;
  bool writes = false;
  Status (*serve)(Call&, Services&) = nullptr;
  const command::Command* command = nullptr;  // In place of that.
  bool needs_login = true;
};

Router::~Router() {
  echoes_.reset();
  agents_.reset();
  quick_.reset();
  slow_.reset();
  trends_.reset();
  writers_.reset();
  for (Stream& stream : streams_) stream.thread.join();
}

Result<Router::Route> Router::RouteOf(Call& call) {
  std::string_view path = call.path;
  if (path == "/v1/session" || path == "/v1/session/end") {
    const bool writes = path != "/v1/session" || call.request().method == "POST";
    const auto serve = path != "/v1/session" ? ServeSignOut : writes ? ServeSignIn : ServeSession;
    return Route{Pace::kQuick, writes, serve, nullptr, /*needs_login=*/false};
  }
  if (ConsumePrefix(path, "/status/")) {
    ASSIGN_OR_RETURN(call.subject, http::DecodePath(path));
    return Route{Pace::kQuick, false, ServeStatus};
  }
  if (path == "/v1/requests") return Route{Pace::kSlow, true, ServeRequests};
  if (path == wire::kReportRoute) return Route{Pace::kAgent, true};
  if (path == "/v1/events") return Route{Pace::kStream, false, ServeEvents};
  if (path == "/metrics") return Route{Pace::kSlow, false, ServeMetrics};
  if (path == "/v1/overview") return Route{Pace::kSlow, false, ServeOverview};
  if (path == "/v1/map") return Route{Pace::kSlow, false, ServeMap};
  if (path == "/v1/search") return Route{Pace::kSlow, false, ServeSearch};
  if (path == "/v1/trends") return Route{Pace::kTrend, false, ServeClusterTrends};
  if (path == "/v1/trends/node") return Route{Pace::kTrend, false, ServeNodeTrends};
  if (path == "/v1/trends/job") return Route{Pace::kTrend, false, ServeJobTrends};
  if (ConsumePrefix(path, "/v1/nodes/")) {
    RETURN_IF_ERROR(call.AllowOnly({"output"}));
    ASSIGN_OR_RETURN(std::string name, http::DecodePath(path));
    call.parameters.emplace_back("name", std::move(name));
    path = "/v1/node-details";
  }
  for (const command::Command& command : command::ServedCommands()) {
    if (command.route != path) continue;
    // A deletion waits for its agent, perhaps for minutes.
    const bool is_long = Follows(call) || (command.groups & command::kDeleteGroup) != 0;
    return Route{is_long ? Pace::kStream : Pace::kSlow, command.writes, nullptr, &command};
  }
  return FailAs(ErrorKind::kNotFound, "there is no route {}. /openapi.json lists them",
                Excerpt(call.request().path));
}

void Router::Handle(std::shared_ptr<http::Exchange> exchange) {
  if (services_.relay && Relay::IsOfReplica(exchange->request())) {
    Result<std::shared_ptr<http::Exchange>> relayed = services_.relay->Receive(exchange);
    if (!relayed) return Call(std::move(exchange), services_.replies).Refuse(relayed.error());
    exchange = std::move(*relayed);
    if (exchange->request().path == kEchoRoute) return Echo(std::move(exchange));
  }
  const auto call = std::make_shared<Call>(std::move(exchange), services_.replies);
  Guarded(*call, [&] { return Begin(call); });
}

void Router::Echo(std::shared_ptr<http::Exchange> exchange) {
  const auto call = std::make_shared<Call>(std::move(exchange), services_.replies);
  echoes_->Post(call->request().peer, [this, call] {
    Guarded(*call, [&] { return ServeEchoes(*call, *services_.fleet); });
  });
}

Status Router::Begin(const SharedCall& call) {
  const http::Request& request = call->request();
  access::Admitted<http::Fields> screened = services_.gate->Screen(request);
  if (!screened) return call->Refused(screened.error());
  call->headers = std::move(*screened);
  const bool reads = request.method == "GET" || request.method == "HEAD";
  const auto wrong_method = [&](const char* allowed) {
    return call->Refused({405,
                          "method-not-allowed",
                          fmt::format("this route takes {}", allowed),
                          {{"Allow", allowed}}});
  };
  if (request.method == "OPTIONS") {
    call->Reply(204, "", "");
    return {};
  }
  const std::string& base_path = services_.settings.server.base_path;
  const std::string_view path = call->path = PathBelow(base_path, request.path);
  if (path == "/healthz" || path == "/readyz" || path == "/openapi.json") {
    if (!reads) return wrong_method("GET, HEAD");
    if (path == "/healthz") call->Reply(200, "text/plain; charset=utf-8", "ok\n");
    if (path == "/readyz") ServeReadiness(*call, services_);
    if (path == "/openapi.json") call->Reply(200, kJsonType, std::string(ApiDescription()));
    return {};
  }
  if (reads && !IsOfApi(path)) {
    // Compressing a file would hold up every connection.
    const bool is_posted = quick_->Post(request.peer, [call, &base_path] {
      Guarded(*call, [&] { return ServePage(*call, base_path); });
    });
    return is_posted ? Status() : TooBusy(*call, "too many of your requests are waiting");
  }
  const std::optional<std::string_view> console_key = request.Header(access::kConsoleHeader);
  call->compresses = console_key.has_value();
  ASSIGN_OR_RETURN(call->parameters, http::DecodeQuery(request.query));
  ASSIGN_OR_RETURN(const Route route, RouteOf(*call));
  // A manifest is too long for a URL, and asking about one changes nothing.
  const bool takes_body =
      route.command != nullptr && (route.command->groups & command::kFitGroup) != 0;
  if (request.method == "POST" ? !route.writes && !takes_body : route.writes || !reads) {
    return wrong_method(path == "/v1/session" || takes_body ? "GET, HEAD, POST"
                        : route.writes                      ? "POST"
                                                            : "GET, HEAD");
  }
  // Signing in and out changes only a cookie.
  if (route.writes && route.needs_login && !services_.leadership->Leads()) {
    return services_.relay->Pass(call);
  }
  if (services_.gate->IsOpen() && route.pace != Pace::kQuick && route.pace != Pace::kAgent) {
    return Admit(call, route);
  }
  // Nobody knows yet who it is from, and behind a proxy all have one address.
  const std::string_view login = request.Header("authorization").value_or(console_key.value_or(""));
  const std::string line = fmt::format("{} {}", request.peer, std::hash<std::string_view>()(login));
  const bool is_agents = route.pace == Pace::kAgent;
  const bool is_posted = (is_agents ? agents_ : quick_)->Post(line, [=, this] {
    Guarded(*call, [&] { return is_agents ? ServeAgent(call, services_) : Admit(call, route); });
  });
  return is_posted ? Status() : TooBusy(*call, "too many of your requests are waiting");
}

Status Router::Admit(const SharedCall& call, const Route& route) {
  if (!route.needs_login) return Run(*call, route);
  const auto caller = services_.gate->Admit(call->request());
  if (!caller) return call->Refused(caller.error());
  call->caller = *caller;
  if (route.pace == Pace::kQuick) return Run(*call, route);
  if (route.pace == Pace::kStream) return StartStream(call, route);
  Workers& workers = route.writes ? *writers_ : route.pace == Pace::kTrend ? *trends_ : *slow_;
  const bool is_posted = workers.Post(call->caller->name(), [this, call, route] {
    Guarded(*call, [&] { return Run(*call, route); });
  });
  return is_posted ? Status() : TooBusy(*call, "too many of your requests are waiting");
}

Status Router::StartStream(const SharedCall& call, const Route& route) {
  const std::int64_t most = services_.settings.server.limits.streams;
  const std::int64_t most_each =
      services_.gate->IsOpen() ? most : std::max<std::int64_t>(1, most / 4);
  const std::lock_guard lock(streams_mutex_);
  streams_.remove_if([](Stream& stream) {
    if (stream.has_ended) stream.thread.join();
    return !stream.thread.joinable();
  });
  const std::string& caller = call->caller->name();
  if (services_.streams >= most ||
      (streams_of_.contains(caller) && streams_of_[caller] >= most_each)) {
    return TooBusy(*call,
                   fmt::format("the limit is {} streams, and {} for one caller", most, most_each));
  }
  std::list<Stream> added(1);
  added.front().thread = std::thread([this, call, route, &stream = added.front()] {
    Guarded(*call, [&] { return Run(*call, route); });
    const std::lock_guard ending(streams_mutex_);
    --services_.streams;
    if (--streams_of_[call->caller->name()] == 0) streams_of_.erase(call->caller->name());
    stream.has_ended = true;
  });
  streams_.splice(streams_.end(), added);
  ++services_.streams;
  ++streams_of_[caller];
  return {};
}

Status Router::Run(Call& call, const Route& route) {
  if (!route.writes && !call.exchange().IsOpen()) {
    return FailAs(ErrorKind::kNotReady, "the server is stopping");
  }
  return route.command != nullptr ? ServeCommand(*route.command, call, services_)
                                  : route.serve(call, services_);
}

}  // namespace xpuview::server
