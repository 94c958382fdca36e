#include "kube/api/api_error.h"

#include "base/text.h"
#include "kube/decode/protobuf_stream.h"
#include "kube/kinds.h"

namespace xpuview::kube {
namespace {

std::string ServerMessage(std::string_view body) {
  if (const auto status = DecodeProtobufStatus(body)) return status->message;
  JsonParser parser;
  if (const Result<Json> json = parser.Parse(body)) {
    if (const auto message = (*json)["message"].AsString()) return std::string(*message);
  }
  return Excerpt(Trim(body));
}

std::string NextLoginStep(const Connection& connection) {
  const UserEntry& user = connection.user;
  if (connection.server.scheme == "http") return "Credentials are sent over https only; use that";
  if (user.auth_provider == "oidc") {
    return "Its OIDC token has probably expired; any kubectl command renews it";
  }
  if (!user.token.empty() || !user.token_file.empty()) {
    return "The token has expired or is another cluster's; get a new one";
  }
  if (!user.certificate.empty()) {
    return "The client certificate has expired or is another cluster's; get a new one";
  }
  if (user.exec) return fmt::format("Log in again for '{}'", user.exec->command);
  return "Give the kubeconfig's user a token, a client certificate or an exec plugin";
}

Failure Forbidden(const Attempt& attempt, const std::string& message) {
  if (Contains(message, "cannot impersonate")) {
    return Fail(
        "impersonation was refused (403): {}. Drop --as, or ask for the right to `impersonate`",
        message);
  }
  const std::string group = attempt.query.Group();
  const bool anonymous = Contains(message, "\"system:anonymous\"");
  const std::string& name = attempt.query.namespace_name;
  return FailAs(ErrorKind::kForbidden, "the right to `{} {}{}{}` {} is missing (403: {}). {}",
                attempt.verb, attempt.query.Resource(), group.empty() ? "" : ".", group,
                name.empty() ? "across the cluster" : fmt::format("in namespace {}", name), message,
                anonymous ? "No credentials were sent: give the kubeconfig's user some, or ask an "
                            "administrator for it"
                          : "Ask an administrator for it");
}

}  // namespace

Failure Explain(const Attempt& attempt, const net::TransportError& error) {
  const Connection& connection = attempt.connection;
  const std::string server =
      fmt::format("{} ({})", connection.server.ToString(), connection.origin);
  const std::string resource = attempt.query.Resource();
  const std::string& detail = error.cause.message;
  switch (error.fault) {
    case net::Fault::kResolve:
      return Fail("cannot find the host of {}: {}. Check the server's name, your DNS and your VPN",
                  server, detail);
    case net::Fault::kConnect:
      return Fail(
          "cannot connect to {}: {}. Check that the cluster is up, that the address is "
          "right, and your VPN",
          server, detail);
    case net::Fault::kProxy: {
      const Result<net::Url> proxy = net::Url::Parse(connection.proxy);
      return Fail(
          "cannot reach {} through the proxy {}: {}. Check proxy-url, or HTTPS_PROXY and "
          "NO_PROXY",
          server, proxy ? proxy->host : "", detail);
    }
    case net::Fault::kUntrustedServer:
      return Fail(
          "the TLS certificate of {} is not trusted: {}. Check the kubeconfig's "
          "certificate-authority; if the certificate is for another name, set "
          "tls-server-name",
          server, detail);
    case net::Fault::kBadCertificate:
      return Fail(
          "a TLS certificate or key of {} cannot be used: {}. Each must be PEM, and the key "
          "must match its certificate and have no password",
          connection.origin, detail);
    case net::Fault::kTls:
      return Fail(
          "TLS with {} failed: {}. Check that this port is the API server's, and that the "
          "client certificate is this cluster's",
          server, detail);
    case net::Fault::kTimeout:
      return Fail("reading {} from {} timed out: {}. Check your network and VPN{}", resource,
                  server, detail,
                  connection.request_timeout > 0 ? ", or raise --request-timeout" : "");
    case net::Fault::kCut:
      return Fail(
          "the {} of {} from {} was cut short: {}. Try again; if a proxy limits replies, "
          "--consistent reads in pages",
          attempt.verb, resource, server, detail);
    case net::Fault::kStopped:
      return Failure(error.cause);
    case net::Fault::kReceiver:
    case net::Fault::kOther:
      break;
  }
  return Within(fmt::format("cannot read {} from {}", resource, server), error.cause);
}

Failure Explain(const Attempt& attempt, const net::Response& response, std::string_view body) {
  const std::string server = attempt.connection.server.ToString();
  const std::string resource = attempt.query.Resource();
  const std::string message = ServerMessage(body);
  switch (response.status) {
    case 401:
      return Fail("{} did not accept the credentials of {} (401). {}", server,
                  attempt.connection.origin, NextLoginStep(attempt.connection));
    case 403:
      return Forbidden(attempt, message);
    case 404:
      return FailAs(ErrorKind::kNotFound,
                    "{} does not serve {} (404). Check that the kubeconfig's server is the API "
                    "server's address",
                    server, resource);
    case 410:
      return FailAs(ErrorKind::kExpired, "the {} of {} expired (410): {}", attempt.verb, resource,
                    message);
    case 429:
      return Fail(
          "{} is too busy to {} {} (429): {}. Try again {}", server, attempt.verb, resource,
          message,
          response.retry_after ? fmt::format("in {} s", *response.retry_after / 1000) : "later");
    default:
      break;
  }
  if (response.status / 100 == 3) {
    return Fail(
        "{} redirects elsewhere ({}), perhaps to a login page. Put the API server's own "
        "address in the kubeconfig",
        server, response.status);
  }
  return Fail("{} could not {} {} ({}): {}", server, attempt.verb, resource, response.status,
              message);
}

}  // namespace xpuview::kube
