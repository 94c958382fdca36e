#include "settings/settings.h"

#include <algorithm>
#include <set>

#include "base/moment.h"
#include "base/text.h"
#include "kube/file/joined_text.h"
#include "kube/file/yaml_stream.h"
#include "scheme/scheme.h"
#include "settings/group_readers.h"
#include "settings/readers.h"
#include "settings/server_readers.h"

namespace xpuview::settings {
namespace {

Status CheckName(const std::string& name, std::string_view example) {
  const bool sound = IsMadeOf(name, "-_./") && !name.starts_with('/') && !name.ends_with('/') &&
                     std::count(name.begin(), name.end(), '/') < 2;
  return sound ? Status() : Fail("it needs a name such as {}, not '{}'", example, Excerpt(name));
}

Status Check(const DeclaredResource& resource) {
  RETURN_IF_ERROR(CheckName(resource.name, "example.com/npu"));
  if (!IsExtendedResource(resource.name)) return Fail("{} is no accelerator", resource.name);
  const auto is_built_in = [](const std::string& name) {
    return !scheme::VendorOfResource(name, Catalog()).empty();
  };
  if (resource.same_as.empty()) {
    if (!resource.vendor.empty() || is_built_in(resource.name)) return {};
    return Fail("{} is not built in, so it needs a vendor, or sameAs", resource.name);
  }
  if (!is_built_in(resource.same_as) || resource.same_as == resource.name) {
    return Fail("sameAs: '{}' is not another resource that is built in, such as nvidia.com/gpu",
                Excerpt(resource.same_as));
  }
  if (resource.vendor.empty() && !resource.units_per_card) return {};
  return Fail("with sameAs, vendor and unitsPerCard follow from {}", resource.same_as);
}

Result<DeclaredResource> ReadResource(Json entry) {
  constexpr std::int64_t kLeastMemory = std::int64_t{1} << 26;
  constexpr std::int64_t kMostUnits = 1'000'000;
  DeclaredResource resource;
  std::string nodes;
  std::string memory;
  std::string units;
  RETURN_IF_ERROR(ReadMapping(entry, {{"name", Text(resource.name)},
                                      {"nodes", Text(nodes)},
                                      {"sameAs", Text(resource.same_as)},
                                      {"vendor", Text(resource.vendor)},
                                      {"model", Text(resource.model)},
                                      {"modelLabel", Text(resource.model_label)},
                                      {"memory", Text(memory)},
                                      {"unitsPerCard", Text(units)}}));
  resource.vendor = Lowercase(resource.vendor);
  Result<Selector> selector = Selector::Parse(nodes);
  if (!selector) return Fail("nodes: {}", selector.error().message);
  resource.nodes = std::move(*selector);
  if (!memory.empty()) {
    resource.memory_bytes = Quantity::Parse(memory).value_or(Quantity()).Whole();
    if (!(resource.memory_bytes >= kLeastMemory)) {
      return Fail("memory: '{}' is not the size of a card, such as 80Gi", Excerpt(memory));
    }
  }
  if (!units.empty()) {
    resource.units_per_card = ParseInt(units);
    if (!(resource.units_per_card >= 1) || resource.units_per_card > kMostUnits) {
      return Fail("unitsPerCard: '{}' is not a whole number from 1 to {}", Excerpt(units),
                  kMostUnits);
    }
  }
  RETURN_IF_ERROR(Check(resource));
  return resource;
}

Result<DeclaredDriver> ReadDriver(Json entry) {
  DeclaredDriver driver;
  RETURN_IF_ERROR(
      ReadMapping(entry, {{"name", Text(driver.name)}, {"vendor", Text(driver.vendor)}}));
  RETURN_IF_ERROR(CheckName(driver.name, "accel.example.com"));
  if (driver.vendor.empty()) return Fail("{} needs a vendor", driver.name);
  driver.vendor = Lowercase(driver.vendor);
  return driver;
}

// `from` has to wait for the time zone, which may come later in the file.
struct PriceEntry {
  Price price;
  std::string from;
};

Result<PriceEntry> ReadPrice(Json entry) {
  constexpr double kDearest = 1e9;
  Price price;
  std::string amount;
  std::string from;
  RETURN_IF_ERROR(ReadMapping(
      entry, {{"model", Text(price.model)}, {"perHour", Text(amount)}, {"from", Text(from)}}));
  if (price.model.empty()) return Fail("it needs a model, such as h100");
  price.per_hour = ParseDouble(amount).value_or(-1);
  if (price.per_hour >= 0 && price.per_hour <= kDearest) return PriceEntry{price, from};
  return Fail("perHour: '{}' is not an amount such as 2.5", Excerpt(amount));
}

Result<std::vector<Price>> DatePrices(const std::vector<PriceEntry>& entries, const Zone& zone) {
  std::vector<Price> prices;
  std::set<std::pair<std::string, Time>> seen;
  for (auto [price, from] : entries) {
    if (!from.empty()) {
      // What was billed must not move with the clock, as `today` or `7d` would.
      const bool is_dated = from.find('-') == 4;
      const Result<Time> moment = ParseMoment(from, zone, /*now=*/0);
      if (!is_dated || !moment) {
        return Fail("prices: entry {}: from: '{}' is not a date such as 2026-03-01, or RFC 3339",
                    prices.size() + 1, Excerpt(from));
      }
      price.from = *moment;
    }
    if (!seen.emplace(Lowercase(price.model), price.from).second) {
      return Fail("prices: {} is given twice; each needs a different from", Excerpt(price.model));
    }
    prices.push_back(std::move(price));
  }
  return prices;
}

Status ReadHeaders(Json mapping, std::vector<std::string>& lines) {
  if (!mapping.IsObject()) return Fail("it should be a mapping of names to values");
  Status status;
  mapping.ForEachMember([&](std::string_view name, Json value) {
    std::string text;
    if (status) {
      status = value.IsNull() ? Fail("{} has no value", Excerpt(name)) : Text(text)(value);
    }
    lines.push_back(fmt::format("{}: {}", name, text));
  });
  return status;
}

Status ReadAccess(Json mapping, metrics::Access& access) {
  RETURN_IF_ERROR(ReadMapping(
      mapping,
      {{"url", Text(access.url)},
       {"tokenFile", Text(access.token_file)},
       {"user", Text(access.user)},
       {"passwordFile", Text(access.password_file)},
       {"ca", Text(access.authority_file)},
       {"cert", Text(access.certificate_file)},
       {"key", Text(access.key_file)},
       {"insecure", Flag(access.insecure)},
       {"headers", [&](Json value) { return ReadHeaders(value, access.headers); }},
       {"filter", [&](Json value) { return Text(access.filters.emplace_back())(value); }}}));
  const bool any_secret_header = std::any_of(
      access.headers.begin(), access.headers.end(),
      [](const std::string& line) { return !Lowercase(line).starts_with("x-scope-orgid:"); });
  if (access.url.empty() &&
      (access.HasLogin() || any_secret_header || !access.certificate_file.empty())) {
    return Fail("credentials and headers need a url, so that they go to no other server");
  }
  return metrics::Check(access);
}

class Parser final : public kube::DocumentHandler {
 public:
  // The reader would add the line at which the document starts, which is not where the fault is.
  Status Document(Json document) override {
    if (status) status = Read(document);
    return {};
  }
  void ListFields(Json /*fields*/) override {}
  Status Item(Json /*item*/) override { return NotSettings(); }
  Status EndList(bool /*closed*/) override { return NotSettings(); }

  Settings settings;
  std::vector<PriceEntry> prices;
  Status status;

 private:
  Status Read(Json document) {
    if (document.IsNull()) return {};
    if (!document["kind"].IsNull()) return NotSettings();
    // First, as a later version may have other keys.
    if (const Json version = document["version"];
        !version.IsNull() && version.AsInt() != kVersion) {
      return Fail("version: this xpuview reads {}, not {}", kVersion, Excerpt(version.Serialize()));
    }
    Catalog& catalog = settings.catalog;
    return ReadMapping(
        document,
        {{"version", [](Json) { return Status(); }},
         {"resources", List(catalog.resources, ReadResource)},
         {"drivers", List(catalog.drivers, ReadDriver)},
         {"groups", [&](Json value) { return ReadGroups(value, catalog.groups.defined); }},
         {"groupsConfigMap", [&](Json value) { return ReadGroupsMapName(value, catalog.groups); }},
         {"prometheus", [&](Json value) { return ReadAccess(value, settings.prometheus); }},
         {"prices", List(prices, ReadPrice)},
         {"currency", Text(settings.currency)},
         {"timezone", Text(settings.timezone)},
         {"server", [&](Json value) { return ReadServer(value, settings.server); }},
         {"webhooks", [&](Json value) { return ReadWebhooks(value, settings.webhooks); }}},
        /*may_be_blank=*/true);
  }

  static Failure NotSettings() {
    return Fail("this is not a settings file, which has keys such as version and resources");
  }
};

std::vector<std::string*> FilesNamedIn(Settings& settings) {
  metrics::Access& access = settings.prometheus;
  ServerSettings& server = settings.server;
  WebhookSettings& webhooks = settings.webhooks;
  std::vector<std::string*> files = {
      &access.token_file,       &access.password_file, &access.authority_file,
      &access.certificate_file, &access.key_file,      &server.certificate_file,
      &server.key_file,         &webhooks.secret_file, &webhooks.authority_file};
  if (!Contains(server.database, "://")) files.push_back(&server.database);
  for (Receiver& receiver : webhooks.receivers) files.push_back(&receiver.secret_file);
  return files;
}

}  // namespace

Result<Settings> ParseSettings(std::string_view text) {
  Parser parser;
  RETURN_IF_ERROR(kube::ReadYaml(*kube::WithoutJoints(kube::OpenMemory(text)), parser));
  RETURN_IF_ERROR(parser.status);
  std::set<std::string_view> drivers;
  for (const DeclaredDriver& driver : parser.settings.catalog.drivers) {
    if (!drivers.insert(driver.name).second) return Fail("drivers: {} is given twice", driver.name);
  }
  const Result<Zone> zone = Zone::Parse(parser.settings.timezone);
  if (!zone) return Fail("timezone: {}", zone.error().message);
  ASSIGN_OR_RETURN(parser.settings.prices, DatePrices(parser.prices, *zone));
  const std::vector<DeclaredResource>& resources = parser.settings.catalog.resources;
  for (auto entry = resources.begin(); entry != resources.end(); ++entry) {
    if (std::any_of(resources.begin(), entry, [&](const DeclaredResource& earlier) {
          return earlier.name == entry->name &&
                 (earlier.nodes.empty() || earlier.nodes.text() == entry->nodes.text());
        })) {
      return Fail("resources: entry {}: an earlier entry for {} already covers its nodes",
                  entry - resources.begin() + 1, entry->name);
    }
  }
  return std::move(parser.settings);
}

Result<Settings> LoadSettings(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, kube::ReadTextFile(path));
  Result<Settings> settings = ParseSettings(text);
  if (!settings) return Within(path, settings.error());
  settings->catalog.groups.file = path;
  for (std::string* file : FilesNamedIn(*settings)) {
    if (file->starts_with("~/")) file->replace(0, 1, net::ProcessEnvironment("HOME"));
    if (!file->empty() && !file->starts_with('/')) file->insert(0, path, 0, path.rfind('/') + 1);
  }
  return settings;
}

}  // namespace xpuview::settings
