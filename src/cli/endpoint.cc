#include "cli/endpoint.h"

#include "base/json.h"
#include "base/text.h"
#include "cli/local_context.h"
#include "command/transcript.h"
#include "kube/file/byte_source.h"
#include "net/proxy.h"

namespace xpuview::cli {
namespace {

Status RefuseLocalFlags(const Command& command, const Options& options) {
  constexpr command::Groups kOfSources = command::kSourceGroup | command::kMetricsGroup |
                                         command::kLedgerGroup | command::kContextsGroup;
  for (const Flag& flag : command::Flags()) {
    const std::string word = fmt::format(" {} ", flag.name);
    const bool is_moot = (flag.group & kOfSources) != 0
                             ? !Contains(" endpoint no-metrics ", word)
                             : Contains(" as as-group as-uid server ", word);
    if (is_moot && !IsParameter(flag, command) && !ValuesOf(flag, options).empty()) {
      return FailAs(ErrorKind::kUsage,
                    "--{} does not go with an endpoint, which has its own sources and settings",
                    flag.name);
    }
  }
  return {};
}

std::string QueryOf(const Command& command, const Options& options) {
  const char* usual = (command.groups & command::kSavingGroup) != 0 ? "json" : "table";
  std::string query =
      "output=" + net::PercentEncode(options.output.empty() ? usual : options.output);
  for (const std::string& name : options.names) query += "&name=" + net::PercentEncode(name);
  for (const Flag& flag : command::Flags()) {
    if (!IsParameter(flag, command) || flag.letter == 'o') continue;
    for (const std::string& value : ValuesOf(flag, options)) {
      query += fmt::format("&{}={}", flag.name, net::PercentEncode(value));
    }
  }
  return query;
}

std::string_view AdviceFor(net::Fault fault, const net::Url& server) {
  if (fault == net::Fault::kUntrustedServer) {
    return ". Name who signed its certificate with --certificate-authority or $XPUVIEW_CA";
  }
  return fault == net::Fault::kCut && server.scheme == "http"
             ? ". If it serves HTTPS, begin with https://"
             : "";
}

Failure RefusalOf(const net::Url& server, const net::Response& head, const std::string& body) {
  JsonParser parser;
  const std::string_view message =
      parser.Parse(body).value_or(Json())["error"]["message"].StringOrEmpty();
  const bool may_pass = head.status >= 500 || head.status == 429;
  const ErrorKind kind = may_pass ? ErrorKind::kNotReady : ErrorKind::kFailed;
  if (message.empty()) {
    return FailAs(kind, "{} answered with status {} and '{}'. Is `xpuview serve` there?",
                  server.ToString(), head.status, Excerpt(Trim(body)));
  }
  return FailAs(kind, "{}: {}{}", server.ToString(), message,
                head.status == 401 ? ". Give a token with --token or $XPUVIEW_TOKEN" : "");
}

}  // namespace

Result<Endpoint> Endpoint::Of(const std::string& address, const Options& options) {
  const Result<net::Url> url =
      net::Url::Parse(Contains(address, "://") ? address : "http://" + address);
  if (!url || (url->scheme != "http" && url->scheme != "https")) {
    return FailAs(ErrorKind::kUsage, "an endpoint is a URL such as http://127.0.0.1:8750");
  }
  const kube::ConnectionFlags& flags = options.connection;
  net::Request request{.server = *url,
                       .tls = {.server_name = flags.tls_server_name, .insecure = flags.insecure},
                       .proxy = net::ProxyFromEnvironment(*url, net::ProcessEnvironment)};
  const std::string authority = flags.certificate_authority.empty()
                                    ? net::ProcessEnvironment("XPUVIEW_CA")
                                    : flags.certificate_authority;
  if (!authority.empty()) {
    ASSIGN_OR_RETURN(request.tls.authority, kube::ReadTextFile(authority));
  }
  ASSIGN_OR_RETURN(const Milliseconds timeout, RequestTimeoutOf(options));
  // A stream has a frame every 2 seconds.
  constexpr Milliseconds kStreamSilence = 30'000;
  constexpr Milliseconds kAnswerSilence = 300'000;
  request.timeout = options.follow ? 0 : timeout;
  request.silence_timeout = options.follow ? kStreamSilence : kAnswerSilence;
  Endpoint endpoint(std::move(request), options);
  const std::string token =
      flags.token.empty() ? net::ProcessEnvironment("XPUVIEW_TOKEN") : flags.token;
  if (!token.empty()) endpoint.authorization_ = fmt::format("Bearer {}", Trim(token));
  return endpoint;
}

bool Endpoint::LogIn() {
  const net::Url& server = request_.server;
  if ((!authorization_.empty() && !is_kubeconfigs_) ||
      (server.scheme != "https" && !net::IsLoopback(server.host)) || request_.tls.insecure) {
    return false;
  }
  const kube::ConnectionFlags& flags = options_->connection;
  const Result<kube::Connection> connection = kube::LoadConnection({.kubeconfig = flags.kubeconfig,
                                                                    .context = flags.context,
                                                                    .cluster = flags.cluster,
                                                                    .user = flags.user});
  // Whom it impersonates would be lost on the way.
  if (!connection || !connection->user.impersonation.user.empty()) return false;
  const Result<kube::Identity> identity = kube::Credentials(*connection).Current();
  if (!identity || !identity->authorization.starts_with("Bearer ")) return false;
  is_kubeconfigs_ = true;
  return std::exchange(authorization_, identity->authorization) != identity->authorization;
}

Status Endpoint::Run(const Command& command, const Options& question, const std::string& more,
                     Take take) {
  constexpr std::size_t kMostErrorBytes = 4096;
  RETURN_IF_ERROR(RefuseLocalFlags(command, *options_));
  net::Request request = request_;
  request.target = fmt::format("{}?{}{}", command.route, QueryOf(command, question), more);
  request.headers = {{"Accept", std::string(command::kTranscriptType)}};
  if (!authorization_.empty()) request.headers.emplace_back("Authorization", authorization_);
  if (command.writes) request.body.emplace();
  if (question.manifest) {
    request.body = question.manifest;
    request.headers.emplace_back("Content-Type", "application/yaml");
  }

  command::FrameReader frames;
  std::optional<Status> outcome;
  std::string refusal;
  const auto is_transcript = [](const net::Response& head) {
    return head.status == 200 && head.content_type == command::kTranscriptType;
  };
  const auto take_frame = [&](std::string_view word, std::string_view bytes) -> Status {
    if (word == command::frame::kDone) outcome = Status();
    if (word == command::frame::kFailed) outcome = Fail("{}", bytes);
    if (word == command::frame::kUsage) outcome = FailAs(ErrorKind::kUsage, "{}", bytes);
    return outcome ? Status() : take(word, bytes);
  };
  const auto reply = net::HttpClient().Send(request, Stop(),
                                            [&](const net::Response& head, std::string_view chunk) {
                                              if (is_transcript(head)) {
                                                return frames.Feed(chunk, take_frame);
                                              }
                                              if (refusal.size() < kMostErrorBytes) {
                                                refusal += chunk;
                                              }
                                              return Status();
                                            });
  if (outcome) return *outcome;
  const std::string server = request.server.ToString();
  if (!reply) {
    const auto& [fault, cause] = reply.error();
    if (fault == net::Fault::kReceiver) return Failure(cause);
    return FailAs(ErrorKind::kNotReady, "cannot reach the endpoint {}: {}{}", server, cause.message,
                  AdviceFor(fault, request.server));
  }
  if (is_transcript(*reply)) {
    return FailAs(ErrorKind::kNotReady, "{} stopped within its answer", server);
  }
  // A plugin may give a new token each time, so there is one more try and no more.
  if (reply->status == 401 && !std::exchange(is_retry_, true) && LogIn()) {
    Status again = Run(command, question, more, take);
    is_retry_ = false;
    return again;
  }
  return RefusalOf(request.server, *reply, refusal);
}

}  // namespace xpuview::cli
