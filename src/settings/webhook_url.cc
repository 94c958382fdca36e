#include "settings/webhook_url.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "settings/readers.h"

namespace xpuview::settings {
namespace {

constexpr std::size_t kLongestUrl = 2048;

// The user, host and port of a URL that has `://`.
std::string_view AuthorityIn(std::string_view url) {
  url.remove_prefix(url.find("://") + 3);
  return url.substr(0, url.find_first_of("/?#"));
}

std::string_view PathIn(std::string_view target) { return target.substr(0, target.find('?')); }

// Whether no server would take the path out of its folder, however often it decoded it.
bool StaysInPlace(std::string_view path) {
  std::string decoded;
  for (std::size_t at = 0; at < path.size(); ++at) {
    auto byte = static_cast<unsigned char>(path[at]);
    if (byte == '%') {
      if (at + 3 > path.size()) return false;
      const char* digits = &path[at + 1];
      if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return false;
      at += 2;
    }
    if (byte < ' ' || byte == 0x7F || byte == '\\' || byte == '%') return false;
    decoded += static_cast<char>(byte);
  }
  const std::vector<std::string_view> segments = Split(decoded, '/');
  return std::none_of(segments.begin(), segments.end(), [](std::string_view segment) {
    // Servlet containers drop what follows a semicolon.
    const std::string_view name = Trim(segment.substr(0, segment.find_first_of(";?#")));
    return name == "." || name == "..";
  });
}

Result<WebhookUrl> ParseUnmistakable(std::string_view text) {
  ASSIGN_OR_RETURN(WebhookUrl url, WebhookUrl::Parse(text));
  if (!IsMadeOf(AuthorityIn(text), "-._:[]")) {
    return Fail("it should have a plain host, and no user or password");
  }
  if (!StaysInPlace(PathIn(url.target))) {
    return Fail("its path should have no dot segment, and escape no %, backslash or control");
  }
  return url;
}

}  // namespace

Result<WebhookUrl> WebhookUrl::Parse(std::string_view text) {
  const auto malformed = [] { return Fail("it is not a URL such as https://hooks.example/gpu"); };
  if (text.size() > kLongestUrl) return Fail("it is longer than {} characters", kLongestUrl);
  const std::string start = Lowercase(text.substr(0, 8));
  if (!start.starts_with("http://") && start != "https://") return malformed();
  if (std::any_of(text.begin(), text.end(),
                  [](unsigned char c) { return c <= ' ' || c > '~' || c == '\\'; })) {
    return Fail("spaces, backslashes and all that is not ASCII need escapes, such as %20");
  }
  const std::size_t path_at = text.find("://") + 3 + AuthorityIn(text).size();
  const std::string origin(text.substr(0, path_at));
  Result<net::Url> server = net::Url::Parse(origin);
  if (!server || server->host.empty()) return malformed();
  server->host = Lowercase(server->host);
  std::string target(text.substr(0, text.find('#')).substr(path_at));
  if (!target.starts_with('/')) target.insert(0, "/");
  return WebhookUrl{std::move(*server), std::move(target), net::UserInfoOf(origin)};
}

Result<UrlPrefix> UrlPrefix::Parse(std::string_view text) {
  UrlPrefix prefix;
  std::string plain(text);
  const std::size_t slashes = plain.find("://");
  prefix.of_subdomains_ = slashes != std::string::npos && plain.compare(slashes, 5, "://*.") == 0;
  if (prefix.of_subdomains_) plain.erase(slashes + 3, 2);
  if (plain.find_first_of("*?#") != std::string::npos) {
    return Fail("it should be the start of a URL, with no query, and * only as in *.example.com");
  }
  ASSIGN_OR_RETURN(WebhookUrl url, ParseUnmistakable(plain));
  prefix.start_ = std::move(url.server);
  prefix.start_.path = url.target.substr(0, url.target.find_last_not_of('/') + 1);
  return prefix;
}

bool UrlPrefix::Admits(std::string_view url) const {
  const Result<WebhookUrl> parsed = ParseUnmistakable(url);
  if (!parsed || parsed->server.scheme != start_.scheme || parsed->server.port != start_.port) {
    return false;
  }
  std::string_view labels = parsed->server.host;
  std::string_view below = PathIn(parsed->target);
  return ConsumeSuffix(labels, start_.host) &&
         (of_subdomains_ ? labels.size() > 1 && labels.ends_with('.') : labels.empty()) &&
         ConsumePrefix(below, start_.path) && (below.empty() || below.starts_with('/'));
}

}  // namespace xpuview::settings
