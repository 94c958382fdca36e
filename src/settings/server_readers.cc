#include "settings/server_readers.h"

#include <arpa/inet.h>

#include <algorithm>

#include "base/text.h"
#include "settings/readers.h"
#include "settings/webhook_url.h"

namespace xpuview::settings {
namespace {

Status Expect(bool is_sound, const std::string& text, std::string_view wanted) {
  return is_sound ? Status() : Fail("'{}' is not {}", Excerpt(text), wanted);
}

bool IsNumberUpTo(std::string_view text, std::int64_t most) {
  return IsMadeOf(text, "") && ParseInt(text).value_or(most + 1) <= most;
}

// 32 or 128, or 0 for what is no IP address.
int BitsOfAddress(const std::string& text) {
  in6_addr address{};
  if (inet_pton(AF_INET, text.c_str(), &address) == 1) return 32;
  return inet_pton(AF_INET6, text.c_str(), &address) == 1 ? 128 : 0;
}

bool IsHost(std::string_view text) {
  if (!ConsumePrefix(text, "[")) return IsMadeOf(text, "-._");
  return ConsumeSuffix(text, "]") && BitsOfAddress(std::string(text)) == 128;
}

// The host may be left out.
bool IsHostAndPort(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  return colon != std::string_view::npos && (colon == 0 || IsHost(text.substr(0, colon))) &&
         IsNumberUpTo(text.substr(colon + 1), 65535);
}

bool IsAuthority(std::string_view text) {
  return IsHost(text) || (!text.starts_with(':') && IsHostAndPort(text));
}

Status CheckListen(const std::string& text) {
  return Expect(IsHostAndPort(text), text, "a host and port such as 127.0.0.1:8750 or [::]:8750");
}

Status CheckCluster(const std::string& text) {
  return Expect(IsMadeOf(text, "-._:/@") && text.size() <= 253, text, "a name such as prod-eu");
}

Status CheckProxy(const std::string& text) {
  const std::size_t slash = text.find('/');
  const int bits = BitsOfAddress(text.substr(0, slash));
  return Expect(
      bits > 0 && (slash == std::string::npos || IsNumberUpTo(text.substr(slash + 1), bits)), text,
      "an address or a range such as 10.0.0.0/8");
}

Status CheckHeader(const std::string& text) {
  return Expect(IsMadeOf(text, "-_"), text, "the name of a header, such as X-Forwarded-User");
}

Status CheckHost(const std::string& text) {
  return Expect(IsAuthority(text), text, "a host such as gpus.example.com");
}

Status CheckOrigin(const std::string& text) {
  std::string_view rest = text;
  const bool is_web = ConsumePrefix(rest, "https://") || ConsumePrefix(rest, "http://");
  return Expect(is_web && IsAuthority(rest), text,
                "an origin such as https://portal.example.com, with no final slash");
}

Status CheckAdvertised(const std::string& text) {
  std::string_view rest = text;
  const bool is_web = ConsumePrefix(rest, "https://") || ConsumePrefix(rest, "http://");
  return Expect(is_web && IsAuthority(rest.substr(0, rest.find('/'))), text,
                "a URL such as http://10.0.0.7:8750");
}

Status CheckNamespace(const std::string& text) {
  return Expect(IsMadeOf(text, "-") && text == Lowercase(text), text, "the name of a namespace");
}

Status CheckEvent(const std::string& text) {
  return Expect(text == "started" || text == "ended" || text == "fault" || text == "violation",
                text, "started, ended, fault or violation");
}

Status CheckLevel(const std::string& text) {
  return Expect(ParseFaultLevel(text).has_value(), text,
                "application, notice, warning, critical or fatal");
}

Status CheckReceiverUrl(const std::string& text) {
  RETURN_IF_ERROR(WebhookUrl::Parse(text));
  return {};
}

Status CheckAllowed(const std::string& text) {
  RETURN_IF_ERROR(UrlPrefix::Parse(text));
  return {};
}

Reader Form(bool& model_only) {
  return [&model_only](Json value) -> Status {
    std::string form;
    RETURN_IF_ERROR(Text(form)(value));
    model_only = form == "model";
    return Expect(model_only || form == "full", form, "full or model");
  };
}

// For a list that stands for everything when it is left out, as an empty one would not.
Reader SomeTexts(std::vector<std::string>& texts, TextCheck check) {
  return [&texts, check](Json list) -> Status {
    RETURN_IF_ERROR(Texts(texts, check)(list));
    return texts.empty() ? Fail("the list is empty; leave the key out to have all") : Status();
  };
}

Reader AccessReader(AccessSettings& access) {
  return Mapping({{"tokens", Flag(access.tokens)},
                  {"audiences", Texts(access.audiences)},
                  {"anonymous", Flag(access.anonymous)},
                  {"proxies", Texts(access.proxies, CheckProxy)},
                  {"userHeader", Text(access.user_header, CheckHeader)},
                  {"groupsHeader", Text(access.groups_header, CheckHeader)},
                  {"hosts", Texts(access.hosts, CheckHost)},
                  {"origins", Texts(access.origins, CheckOrigin)},
                  {"otherClusters", Flag(access.other_clusters)},
                  {"cacheFor", Span(access.cache_seconds, "0s", "1h")}});
}

Reader LimitsReader(LimitSettings& limits) {
  constexpr std::int64_t kMost = 1'000'000;
  return Mapping({{"bodySize", Size(limits.body_bytes, "1Ki", "1Gi")},
                  {"connections", WholeNumber(limits.connections, 1, kMost)},
                  {"connectionsPerClient", WholeNumber(limits.connections_of_client, 1, kMost)},
                  {"streams", WholeNumber(limits.streams, 1, kMost)},
                  {"requestsPerSecond", WholeNumber(limits.requests_per_second, 0, kMost)},
                  {"patience", Span(limits.patience, "1s", "1h")},
                  {"reportRows", WholeNumber(limits.report_rows, 1, 100 * kMost)}});
}

// An application's mistake never holds a card.
Reader HoldsReader(HoldTimes& holds) {
  Readers readers;
  for (auto level = static_cast<std::size_t>(FaultLevel::kNotice); level < holds.size(); ++level) {
    readers[kFaultLevels[level]] = Span(holds[level], "0s", "3650d");
  }
  return Mapping(std::move(readers));
}

Result<Receiver> ReadReceiver(Json entry) {
  Receiver receiver;
  std::vector<std::string> events;
  std::string level;
  RETURN_IF_ERROR(
      ReadMapping(entry, {{"url", Text(receiver.url, CheckReceiverUrl)},
                          {"secretFile", Text(receiver.secret_file)},
                          {"form", Form(receiver.model_only)},
                          {"events", SomeTexts(events, CheckEvent)},
                          {"faultLevel", Text(level, CheckLevel)},
                          {"requests", Flag(receiver.of_requests)},
                          {"namespaces", SomeTexts(receiver.namespaces, CheckNamespace)}}));
  if (receiver.url.empty()) return Fail("it needs a url");
  if (!events.empty()) {
    receiver.of_start = std::count(events.begin(), events.end(), "started") > 0;
    receiver.of_end = std::count(events.begin(), events.end(), "ended") > 0;
  }
  receiver.of_violations = std::count(events.begin(), events.end(), "violation") > 0;
  if (receiver.of_violations && receiver.model_only) {
    return Fail("a violation names its job and node, which `form: model` must not");
  }
  if (std::count(events.begin(), events.end(), "fault") > 0) {
    if (receiver.model_only) {
      return Fail("a fault names its node and card, which `form: model` must not");
    }
    receiver.of_faults = ParseFaultLevel(level).value_or(FaultLevel::kApplication);
  } else if (!level.empty()) {
    return Fail("faultLevel: it needs `fault` among the events");
  }
  return receiver;
}

Status CheckReceivers(const WebhookSettings& webhooks) {
  std::vector<WebhookUrl> earlier;
  for (const Receiver& receiver : webhooks.receivers) {
    const std::size_t number = earlier.size() + 1;
    if (receiver.secret_file.empty() && webhooks.secret_file.empty()) {
      return Fail("receivers: entry {}: it needs a secretFile, here or for all webhooks", number);
    }
    ASSIGN_OR_RETURN(WebhookUrl url, WebhookUrl::Parse(receiver.url));
    if (const auto same = std::find(earlier.begin(), earlier.end(), url); same != earlier.end()) {
      return Fail("receivers: entry {}: entry {} has the same url", number,
                  same - earlier.begin() + 1);
    }
    earlier.push_back(std::move(url));
  }
  return {};
}

}  // namespace

Status ReadServer(Json mapping, ServerSettings& server) {
  constexpr std::string_view kCentury = "36500d";
  RETURN_IF_ERROR(ReadMapping(
      mapping,
      {{"listen", Text(server.listen, CheckListen)},
       {"basePath", Text(server.base_path)},
       {"database", Text(server.database)},
       {"cluster", Text(server.cluster, CheckCluster)},
       {"advertise", Text(server.advertise, CheckAdvertised)},
       {"leaseFor", Span(server.lease_for, "2s", "5m")},
       {"tls", Mapping({{"cert", Text(server.certificate_file)}, {"key", Text(server.key_file)}})},
       {"retention", Span(server.retention, "1s", kCentury)},
       {"requestRetention", Span(server.request_retention, "1s", kCentury)},
       {"usageInterval", Span(server.usage_interval, "1s", "1h")},
       {"faultHolds", HoldsReader(server.holds)},
       {"agents", Mapping({{"staleAfter", Span(server.agents.stale_after, "2s", "1h")},
                           {"unknownAfter", Span(server.agents.unknown_after, "2s", "1d")}})},
       {"access", AccessReader(server.access)},
       {"limits", LimitsReader(server.limits)}}));
  if (server.agents.unknown_after < server.agents.stale_after) {
    return Fail("agents: unknownAfter is shorter than staleAfter");
  }
  if (server.certificate_file.empty() == server.key_file.empty()) return {};
  return Fail("tls: it needs both cert and key");
}

Status ReadWebhooks(Json mapping, WebhookSettings& webhooks) {
  RETURN_IF_ERROR(ReadMapping(mapping, {{"secretFile", Text(webhooks.secret_file)},
                                        {"ca", Text(webhooks.authority_file)},
                                        {"receivers", List(webhooks.receivers, ReadReceiver)},
                                        {"allow", Texts(webhooks.allowed, CheckAllowed)},
                                        {"allowedForm", Form(webhooks.own_model_only)}}));
  if (!webhooks.allowed.empty() && webhooks.secret_file.empty()) {
    return Fail("allow: it needs a secretFile beside it, to sign what goes to those URLs");
  }
  return CheckReceivers(webhooks);
}

}  // namespace xpuview::settings
