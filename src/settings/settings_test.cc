#include "settings/settings.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdio>

namespace xpuview::settings {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string MistakeIn(std::string_view text) {
  const Result<Settings> settings = ParseSettings(text);
  return settings ? "none" : settings.error().message;
}

TEST(Settings, ReadsEachKeyOfTheServer) {
  const Result<Settings> settings = ParseSettings(R"(
server:
  listen: "[::]:443"
  database: jobs.db
  cluster: prod-eu
  advertise: https://a:1/gpus
  leaseFor: 20s
  tls: {cert: c.pem, key: k.pem}
  basePath: /gpus
  retention: 2w
  requestRetention: 1h
  usageInterval: 1m
  access:
    tokens: true
    audiences: [xpuview]
    anonymous: false
    proxies: [10.0.0.0/8, "::1"]
    userHeader: X-User
    groupsHeader: X-Groups
    hosts: [gpus.example]
    origins: ["https://portal.example:8443"]
    cacheFor: 0s
    otherClusters: false
  limits:
    {bodySize: 2Ki, connections: 9, connectionsPerClient: 8, streams: 7, requestsPerSecond: 0,
     patience: 6s, reportRows: 5}
  faultHolds: {warning: 2h}
  agents: {staleAfter: 10s, unknownAfter: 1m}
)");
  ASSERT_TRUE(settings) << settings.error().message;
  const auto access = FieldsAre(
      true, ElementsAre("xpuview"), false, ElementsAre("10.0.0.0/8", "::1"), "X-User", "X-Groups",
      ElementsAre("gpus.example"), ElementsAre("https://portal.example:8443"), 0, false);
  EXPECT_THAT(settings->server,
              FieldsAre("[::]:443", "/gpus", "jobs.db", "prod-eu", "https://a:1/gpus", 20, "c.pem",
                        "k.pem", 14 * 86'400, 3600, 60, access, FieldsAre(2048, 9, 8, 7, 0, 6, 5),
                        testing::Contains(7200), FieldsAre(10, 60)));
}

TEST(Settings, ReadsEachKeyOfWebhooks) {
  const Result<Settings> settings = ParseSettings(R"(
webhooks:
  secretFile: all
  ca: ca.pem
  receivers:
  - url: https://a.example/in?key=1
  - {url: "https://a.example/in?key=2", secretFile: own, form: model, events: [ended],
     requests: true, namespaces: [vision]}
  allow: ["https://*.example/hooks"]
  allowedForm: full
)");
  ASSERT_TRUE(settings) << settings.error().message;
  const auto receivers =
      ElementsAre(FieldsAre("https://a.example/in?key=1", "", false, true, true, false, IsEmpty(),
                            std::nullopt, false),
                  FieldsAre("https://a.example/in?key=2", "own", true, false, true, true,
                            ElementsAre("vision"), std::nullopt, false));
  EXPECT_THAT(settings->webhooks,
              FieldsAre("all", "ca.pem", receivers, ElementsAre("https://*.example/hooks"), false));
}

TEST(Settings, APriceBeginsAtMidnightInTheZone) {
  const Result<Settings> settings = ParseSettings(R"(
prices:
- {model: h100, perHour: 3}
- {model: h100, perHour: 2, from: 2026-03-01}
- {model: h100, perHour: 1, from: "2026-04-01T12:00:00Z"}
timezone: Asia/Shanghai
)");
  ASSERT_TRUE(settings) << settings.error().message;
  EXPECT_EQ(settings->timezone, "Asia/Shanghai");
  EXPECT_THAT(settings->prices,
              ElementsAre(FieldsAre("h100", 3, kEarliestTime),
                          FieldsAre("h100", 2, ParseTime("2026-02-28T16:00:00Z").value()),
                          FieldsAre("h100", 1, ParseTime("2026-04-01T12:00:00Z").value())));
}

TEST(Settings, AMistakeNamesItsKey) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"timezone: Mars/Olympus", "timezone: 'Mars/Olympus' is not a time zone"},
           {"prices: [{model: a, perHour: 1, from: 7d}]", "entry 1: from: '7d' is not a date"},
           {"prices: [{model: a, perHour: 1, from: 2026-02-30}]", "from: '2026-02-30' is not"},
           {"prices: [{model: a, perHour: 1, from: 2026-03-01},"
            " {model: A, perHour: 2, from: '2026-03-01T00:00:00Z'}]",
            "A is given twice"},
           {"server: {port: 1}", "server: there is no key 'port'"},
           {"server: {listen: 8750}", "listen: '8750' is not a host and port"},
           {"server: {listen: 'a:65536'}", "listen: 'a:65536' is not"},
           {"server: {cluster: a b}", "cluster: 'a b' is not"},
           {"server: {advertise: '10.0.0.7:8750'}", "advertise: '10.0.0.7:8750' is not a URL"},
           {"server: {leaseFor: 1s}", "leaseFor: '1s' is not"},
           {"server: {tls: {cert: c}}", "tls: it needs both"},
           {"server: {retention: 400}",
            "retention: '400' is not a length of time, with its unit, from 1s to"},
           {"server: {usageInterval: 0s}", "usageInterval: '0s' is not"},
           {"server: {access: {tokens: maybe}}", "access: tokens: it should be true or false"},
           {"server: {access: {audiences: a}}", "audiences: it should be a list"},
           {"server: {access: {audiences: [a, '']}}", "audiences: entry 2: it has no value"},
           {"server: {access: {proxies: [10.0.0.0/33]}}", "proxies: entry 1: '10.0.0.0/33' is"},
           {"server: {access: {proxies: [proxy.example]}}", "is not an address"},
           {"server: {access: {userHeader: 'X-User:'}}", "userHeader: 'X-User:' is not"},
           {"server: {access: {hosts: ['https://a']}}", "hosts: entry 1: 'https://a' is not"},
           {"server: {access: {origins: ['https://a/']}}", "no final slash"},
           {"server: {access: {cacheFor: 2h}}", "cacheFor: '2h' is not"},
           {"server: {limits: {bodySize: 1MB}}", "bodySize: '1MB' is not a size from 1Ki to 1Gi"},
           {"server: {limits: {connections: 0}}", "limits: connections: '0' is not a whole number"},
           {"webhooks: {receivers: [{form: full}]}", "entry 1: it needs a url"},
           {"webhooks: {receivers: [{url: 'ftp://a'}]}", "url: it is not a URL"},
           {"webhooks: {receivers: [{url: 'http://a'}]}", "entry 1: it needs a secretFile"},
           {"webhooks: {receivers: [{events: [begun]}]}",
            "'begun' is not started, ended, fault or violation"},
           {"webhooks: {receivers: [{namespaces: []}]}", "namespaces: the list is empty"},
           {"webhooks: {receivers: [{namespaces: ['*']}]}", "'*' is not the name of a namespace"},
           {"webhooks: {secretFile: s, receivers: [{url: 'http://a'}, {url: 'http://A:80/'}]}",
            "entry 2: entry 1 has the same url"},
           {"webhooks: {allow: ['https://a']}", "allow: it needs a secretFile"},
           {"webhooks: {allow: ['https://a/*']}", "allow: entry 1: it should be the start of"},
           {"webhooks: {allow: ['https://me@a']}", "no user or password"},
           {"webhooks: {allowedForm: short}", "allowedForm: 'short' is not full or model"}}) {
    EXPECT_THAT(MistakeIn(text), HasSubstr(cause)) << text;
  }
}

Settings LoadedFromTempDir(const char* text) {
  const std::string path = fmt::format("{}settings-{}.yaml", testing::TempDir(), getpid());
  std::FILE* file = std::fopen(path.c_str(), "w");
  std::fputs(text, file);
  std::fclose(file);
  Result<Settings> settings = LoadSettings(path);
  std::remove(path.c_str());
  return std::move(settings).value();
}

TEST(Settings, PathsAreTakenFromItsFolder) {
  const Settings settings = LoadedFromTempDir(R"(
server: {database: d, tls: {cert: c, key: /k}}
webhooks: {secretFile: s, ca: a, receivers: [{url: "http://a", secretFile: r}, {url: "http://b"}]}
)");
  const std::string folder = testing::TempDir();
  EXPECT_EQ(settings.server.database, folder + "d");
  EXPECT_EQ(settings.server.certificate_file, folder + "c");
  EXPECT_EQ(settings.server.key_file, "/k");
  EXPECT_EQ(settings.webhooks.secret_file, folder + "s");
  EXPECT_EQ(settings.webhooks.authority_file, folder + "a");
  EXPECT_EQ(settings.webhooks.receivers[0].secret_file, folder + "r");
  EXPECT_EQ(settings.webhooks.receivers[1].secret_file, "");
  EXPECT_EQ(LoadedFromTempDir("server: {database: 'postgres://db/x'}").server.database,
            "postgres://db/x");
}

}  // namespace
}  // namespace xpuview::settings
