#include "metrics/access.h"

#include <algorithm>

#include "base/text.h"
#include "kube/api/kubeconfig_files.h"
#include "kube/file/byte_source.h"
#include "metrics/promql.h"

namespace xpuview::metrics {
namespace {

std::string WithScheme(const std::string& url) {
  return (Contains(url, "://") ? "" : "http://") + std::string(Trim(url));
}

Result<net::Url> ParseAddress(const std::string& text) {
  Result<net::Url> url = net::Url::Parse(WithScheme(text));
  if (url && (url->scheme == "http" || url->scheme == "https")) return url;
  return Fail("the address is not a URL such as http://prometheus:9090");
}

std::optional<std::pair<std::string, std::string>> ParseHeader(std::string_view line) {
  const std::size_t mark = line.find_first_of(":=");
  const std::string_view name = Trim(line.substr(0, mark));
  if (mark == std::string_view::npos || name.empty() ||
      !std::all_of(name.begin(), name.end(),
                   [](char c) {
                     return IsLetter(c) || IsDigit(c) || Contains("-_.", {&c, 1});
                   }) ||
      std::any_of(line.begin(), line.end(), [](unsigned char c) { return c < ' '; })) {
    return std::nullopt;
  }
  return std::pair(std::string(name), std::string(Trim(line.substr(mark + 1))));
}

Result<std::string> ReadSecret(const std::string& path, std::string_view what) {
  if (path.empty()) return std::string();
  const Result<std::string> text = kube::ReadTextFile(path);
  if (!text) return Fail("the {} {}", what, text.error().message);
  if (Trim(*text).empty()) return Fail("the {} {} is empty", what, path);
  return std::string(Trim(*text));
}

void LogInAs(const std::string& user_and_password, Channel& channel) {
  const std::size_t colon = user_and_password.find(':');
  const bool has_password = colon != std::string::npos;
  const std::string encoded = kube::EncodeBase64(user_and_password + (has_password ? "" : ":"));
  channel.request.headers.emplace_back("Authorization", "Basic " + encoded);
  channel.secrets.push_back(encoded);
  if (has_password) channel.secrets.push_back(user_and_password.substr(colon + 1));
}

Result<Channel> OpenUrl(const std::string& text) {
  Channel channel;
  ASSIGN_OR_RETURN(channel.request.server, ParseAddress(text));
  channel.request.proxy =
      net::ProxyFromEnvironment(channel.request.server, net::ProcessEnvironment);
  return channel;
}

Status LogIn(const Access& access, Channel& channel) {
  ASSIGN_OR_RETURN(const std::string stored, ReadSecret(access.token_file, "token file"));
  ASSIGN_OR_RETURN(const std::string password, ReadSecret(access.password_file, "password file"));
  std::string_view token = Trim(stored.empty() ? access.token : stored);
  ConsumePrefix(token, "Bearer ");
  const std::string user =
      access.user.empty() ? net::UserInfoOf(WithScheme(access.url)) : access.user;
  const bool has_own =
      std::any_of(channel.request.headers.begin(), channel.request.headers.end(),
                  [](const auto& header) { return Lowercase(header.first) == "authorization"; });
  if (has_own) return {};
  if (!token.empty()) {
    channel.request.headers.emplace_back("Authorization", fmt::format("Bearer {}", token));
    channel.secrets.emplace_back(token);
  } else if (!user.empty()) {
    LogInAs(password.empty() ? user : user.substr(0, user.find(':')) + ':' + password, channel);
  }
  return {};
}

// Of lines `key=value`, the last counts.
std::string ArenaSetting(std::string_view lines, std::string_view key) {
  std::string_view value;
  for (const std::string_view piece : Split(lines, '\n')) {
    for (const std::string_view line : Split(piece, '\r')) {
      const std::size_t equals = line.find('=');
      if (equals != std::string_view::npos && Trim(line.substr(0, equals)) == key) {
        value = Trim(line.substr(equals + 1, line.find(" #", equals) - equals - 1));
      }
    }
  }
  const bool is_quoted =
      value.size() > 1 && value.front() == value.back() && Contains("\"'", value.substr(0, 1));
  return std::string(is_quoted ? value.substr(1, value.size() - 2) : value);
}

}  // namespace

void Access::FillFrom(const Access& base) {
  if (!HasLogin()) {
    token = base.token;
    token_file = base.token_file;
    user = base.user;
    password_file = base.password_file;
  }
  for (const auto member :
       {&Access::url, &Access::authority_file, &Access::certificate_file, &Access::key_file}) {
    if ((this->*member).empty()) this->*member = base.*member;
  }
  insecure |= base.insecure;
  if (headers.empty()) headers = base.headers;
  if (filters.empty()) filters = base.filters;
}

Status Check(const Access& access) {
  if (!access.url.empty()) RETURN_IF_ERROR(ParseAddress(access.url));
  const auto logins = {&access.token, &access.token_file, &access.user};
  if (std::count_if(logins.begin(), logins.end(),
                    [](const std::string* given) { return !given->empty(); }) > 1) {
    return Fail("give one of a token, a token file and a user");
  }
  if (!access.password_file.empty() && access.user.empty() &&
      net::UserInfoOf(WithScheme(access.url)).empty()) {
    return Fail("a password file needs a user");
  }
  if (access.certificate_file.empty() && !access.key_file.empty()) {
    return Fail("a key needs its client certificate");
  }
  if (!std::all_of(access.headers.begin(), access.headers.end(),
                   [](const std::string& line) { return ParseHeader(line).has_value(); })) {
    return Fail("a header is not of the form 'Name: value', on one line");
  }
  const Result<Filter> filter = Filter::ParseAll(access.filters);
  return filter ? Status() : Within("the filter", filter.error());
}

Access ArenaAccess(const net::Environment& environment) {
  Result<std::string> text = kube::ReadTextFile(environment("ARENA_CONFIG"));
  if (!text && !environment("HOME").empty()) {
    text = kube::ReadTextFile(environment("HOME") + "/.arena/config");
  }
  const std::string lines = text.value_or("");
  const Access saved{.url = ArenaSetting(lines, "prometheus_address"),
                     .token = ArenaSetting(lines, "prometheus_token")};
  Access access{.url = environment("PROMETHEUS_ADDRESS"), .token = environment("PROMETHEUS_TOKEN")};
  // Unlike arena, which would send the file's token to any address.
  if (access.token.empty() &&
      (access.url.empty() || saved.url.empty() || access.url == saved.url)) {
    access.token = saved.token;
  }
  if (access.url.empty()) access.url = saved.url;
  return access.url.empty() ? Access() : access;
}

void AddHeaders(const Access& access, Channel& channel) {
  for (const std::string& line : access.headers) {
    const auto header = ParseHeader(line);
    if (!header) continue;
    const std::string name = Lowercase(header->first);
    // Those would be the API server's own.
    if (channel.api != nullptr && (name == "authorization" || name.starts_with("impersonate-"))) {
      continue;
    }
    channel.request.headers.push_back(*header);
    channel.secrets.push_back(header->second);
    channel.secrets.push_back(header->second.substr(header->second.rfind(' ') + 1));
  }
}

Result<Channel> OpenPrometheus(const Access& access) {
  ASSIGN_OR_RETURN(Channel channel, OpenUrl(access.url));
  // As copied from a browser or a curl command.
  std::string_view path = channel.request.server.path;
  for (const std::string_view page : {"/query", "/graph", "/api/v1"}) ConsumeSuffix(path, page);
  channel.request.server.path.resize(path.size());
  channel.name = channel.request.server.ToString();
  channel.login_advice = "See --prometheus-token-file and --prometheus-user";
  net::TlsOptions& tls = channel.request.tls;
  tls.insecure = access.insecure;
  ASSIGN_OR_RETURN(tls.authority, ReadSecret(access.authority_file, "certificate authority"));
  ASSIGN_OR_RETURN(tls.client_certificate,
                   ReadSecret(access.certificate_file, "client certificate"));
  ASSIGN_OR_RETURN(tls.client_key, ReadSecret(access.key_file, "client key"));
  if (tls.client_key.empty()) tls.client_key = tls.client_certificate;
  AddHeaders(access, channel);
  RETURN_IF_ERROR(LogIn(access, channel));
  return channel;
}

Result<Channel> OpenExporter(const std::string& url) {
  ASSIGN_OR_RETURN(Channel channel, OpenUrl(url));
  if (channel.request.server.path.empty()) channel.request.server.path = "/metrics";
  channel.name = channel.request.server.ToString();
  channel.login_advice = "Give its user and password in the URL";
  if (const std::size_t query = url.find('?'); query != std::string::npos) {
    channel.request.target = url.substr(query, url.find('#', query) - query);
  }
  RETURN_IF_ERROR(LogIn({.url = url}, channel));
  return channel;
}

std::string PrintableUrl(const std::string& url) {
  const Result<net::Url> parsed = ParseAddress(url);
  return parsed ? parsed->ToString() : "at $PROMETHEUS_ADDRESS or in arena's config";
}

}  // namespace xpuview::metrics
