#include "access/sites.h"

#include <algorithm>
#include <optional>

#include "access/refusals.h"
#include "base/text.h"
#include "net/proxy.h"

namespace xpuview::access {
namespace {

// The host of HOST or HOST:PORT, in lower case and without a final dot.
std::optional<std::string> HostOf(std::string_view authority) {
  const std::size_t colon = authority.rfind(':');
  if (colon != std::string_view::npos && !authority.ends_with(']')) {
    const std::string_view port = authority.substr(colon + 1);
    if (!std::all_of(port.begin(), port.end(), IsDigit)) return std::nullopt;
    authority = authority.substr(0, colon);
  }
  if (authority.starts_with('[') && authority.ends_with(']') && net::IsAddress(authority)) {
    return Lowercase(authority);
  }
  ConsumeSuffix(authority, ".");
  const auto is_of_name = [](char c) {
    return IsLetter(c) || IsDigit(c) || Contains("-._", {&c, 1});
  };
  if (authority.empty() || !std::all_of(authority.begin(), authority.end(), is_of_name)) {
    return std::nullopt;
  }
  return Lowercase(authority);
}

// As a browser would write it.
std::optional<std::string> CanonicalOrigin(std::string_view text) {
  const std::string lower = Lowercase(text);
  std::string_view rest = lower;
  const bool is_secure = ConsumePrefix(rest, "https://");
  if (!is_secure && !ConsumePrefix(rest, "http://")) return std::nullopt;
  ConsumeSuffix(rest, "/");
  if (!HostOf(rest)) return std::nullopt;
  ConsumeSuffix(rest, is_secure ? ":443" : ":80");
  return fmt::format("{}://{}", is_secure ? "https" : "http", rest);
}

// A plain request may have come through a proxy that ends TLS.
bool IsOwnOrigin(const std::string& origin, std::string_view host, bool is_secure) {
  return origin == CanonicalOrigin(fmt::format("https://{}", host)) ||
         (!is_secure && origin == CanonicalOrigin(fmt::format("http://{}", host)));
}

// The forms of a Service's name that nobody can register in the public DNS. NAME.NAMESPACE is not
// one: many namespaces, such as `dev`, are top-level domains.
bool IsClusterName(std::string_view host) {
  return !Contains(host, ".") || host.ends_with(".svc") || host.ends_with(".svc.cluster.local");
}

bool IsListed(const std::vector<std::string>& list, const std::string& item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

}  // namespace

Result<Sites> Sites::From(const settings::AccessSettings& access, bool is_loopback) {
  Sites sites;
  sites.is_loopback_ = is_loopback;
  sites.has_proxy_ = !access.proxies.empty();
  sites.needs_token_ = access.tokens && !access.anonymous && !sites.has_proxy_;
  for (const std::string& text : access.hosts) {
    const std::optional<std::string> host = HostOf(text);
    if (!host) {
      return FailAs(ErrorKind::kUsage,
                    "server.access.hosts: '{}' is not a host's name, such as gpus.example.com",
                    Excerpt(text));
    }
    sites.hosts_.push_back(*host);
  }
  for (const std::string& text : access.origins) {
    const std::optional<std::string> origin = CanonicalOrigin(text);
    if (!origin) {
      return FailAs(ErrorKind::kUsage,
                    "server.access.origins: '{}' is not an origin, such as https://example.com",
                    Excerpt(text));
    }
    sites.origins_.push_back(*origin);
  }
  return sites;
}

Admitted<http::Fields> Sites::Screen(const http::Request& request) const {
  const std::vector<std::string_view> hosts = request.Headers("host");
  const std::optional<std::string> host = hosts.size() == 1 ? HostOf(hosts[0]) : std::nullopt;
  if (!host) return Malformed("a request needs one Host header, with a name or an address");
  if (!AnswersTo(*host)) {
    return Refused({403, "host-refused",
                    fmt::format("this server does not answer to the name '{}'. If it should, add "
                                "that to server.access.hosts",
                                Excerpt(*host))});
  }

  http::Fields headers;
  if (!origins_.empty()) headers.emplace_back("Vary", "Origin");
  const std::vector<std::string_view> origins = request.Headers("origin");
  if (origins.empty()) return headers;
  const std::optional<std::string> origin =
      origins.size() == 1 ? CanonicalOrigin(origins[0]) : std::nullopt;
  if (!origin || !IsListed(origins_, *origin)) {
    if (origin && IsOwnOrigin(*origin, hosts[0], request.is_secure)) return headers;
    return Refused({403, "origin-refused",
                    fmt::format("pages of '{}' may not call this server. If they should, add that "
                                "to server.access.origins",
                                Excerpt(origins[0]))});
  }
  headers.emplace_back("Access-Control-Allow-Origin", *origin);
  headers.emplace_back("Access-Control-Expose-Headers",
                       "Retry-After, WWW-Authenticate, Xpuview-As-Of, Xpuview-Next, Xpuview-Total, "
                       "Xpuview-Warnings");
  // For the proxy's cookie.
  if (has_proxy_) headers.emplace_back("Access-Control-Allow-Credentials", "true");
  if (request.method == "OPTIONS") {
    headers.emplace_back("Access-Control-Allow-Methods", "GET, HEAD, POST");
    headers.emplace_back("Access-Control-Allow-Headers",
                         "Authorization, Content-Type, Last-Event-ID");
    headers.emplace_back("Access-Control-Max-Age", "600");
  }
  return headers;
}

bool Sites::AnswersTo(const std::string& host) const {
  if (net::IsLoopback(host) || IsListed(hosts_, host)) return true;
  if (is_loopback_) return false;
  return net::IsAddress(host) || (hosts_.empty() && (needs_token_ || IsClusterName(host)));
}

}  // namespace xpuview::access
