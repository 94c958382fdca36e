// Ascend's names of resources and devices, and the records that list them.
#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "scheme/ascend.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace ascend {
namespace {

constexpr std::string_view kAllDevices = "baseDeviceInfos";
constexpr std::string_view kDeviceInfo = "DeviceInfoCfg";
constexpr std::string_view kIsolated = "ManuallySeparateNPU";

std::optional<DeviceId> ParseDeviceId(std::string_view text) {
  // A dynamic vNPU ends with its group: `_1`.
  const std::vector<std::string_view> words = Split(text.substr(0, text.find('_')), '-');
  const auto first_number = std::find_if(words.begin(), words.end(), [](std::string_view word) {
    return word.empty() || IsDigit(word[0]);
  });
  const std::vector<std::string_view> numbers(first_number, words.end());
  if (first_number == words.begin() || numbers.empty() || numbers.size() > 3) return std::nullopt;
  DeviceId id{.type = Join({words.begin(), first_number}, "-"), .is_vnpu = numbers.size() == 3};
  id.chip = ParseInt(id.is_vnpu ? numbers[2] : numbers[0]).value_or(-1);
  if (numbers.size() == 2) id.replica = ParseInt(numbers[1]).value_or(-1);
  const bool sound = id.chip >= 0 && id.chip < kMostCards && id.replica.value_or(0) >= 0 &&
                     id.replica < kMostCards && (!id.is_vnpu || Contains(numbers[0], "c"));
  return sound ? std::optional(std::move(id)) : std::nullopt;
}

// Returns whether the list could be understood.
bool Append(std::string_view list, std::vector<DeviceId>& devices) {
  const std::optional<std::vector<DeviceId>> parsed = ParseDeviceIds(list);
  if (parsed) devices.insert(devices.end(), parsed->begin(), parsed->end());
  return parsed.has_value();
}

bool ReadAllDevices(std::string_view text, Devices& devices) {
  JsonParser parser;
  const Json record = parser.Parse(text).value_or(Json());
  bool sound = record.IsObject();
  record.ForEachMember(
      [&](std::string_view name, Json /*addresses*/) { sound &= Append(name, devices.all); });
  if (!sound) devices.all.clear();
  return sound;
}

// The faults that take a chip out of service whether or not it is in use.
bool ReadFaults(std::string_view text, Devices& devices) {
  if (Trim(text).empty() || Trim(text) == "null") return true;
  const auto grave = {"RestartRequest", "RestartBusiness", "RestartNPU", "SeparateNPU",
                      "ManuallySeparateNPU"};
  JsonParser parser;
  const Json faults = parser.Parse(text).value_or(Json());
  bool sound = faults.IsArray();
  faults.ForEachElement([&](Json fault) {
    if (fault["fault_type"].StringOrEmpty() != "CardNetworkUnhealthy" &&
        std::count(grave.begin(), grave.end(), fault["fault_handling"].StringOrEmpty()) > 0) {
      sound &= Append(fault["npu_name"].StringOrEmpty(), devices.unhealthy);
    }
  });
  return sound;
}

// A chip whose network is unhealthy stays allocatable, but one that is recovering does not.
bool ReadDeviceInfo(std::string_view text, Devices& devices) {
  JsonParser parser;
  const Json lists = parser.Parse(text).value_or(Json())["DeviceInfo"]["DeviceList"];
  bool sound = lists.IsObject();
  lists.ForEachMember([&](std::string_view key, Json list) {
    if (key.ends_with("-Fault")) sound &= ReadFaults(list.StringOrEmpty(), devices);
    const bool is_unhealthy = key.ends_with("-Unhealthy") || key.ends_with("-Recovering");
    if (!is_unhealthy && !ParseUnit(key)) return;
    sound &= list.AsString() &&
             Append(list.StringOrEmpty(), is_unhealthy ? devices.unhealthy : devices.free);
  });
  return sound;
}

}  // namespace

std::optional<Unit> ParseUnit(std::string_view name) {
  const bool prefixed = ConsumePrefix(name, kPrefix);
  const std::size_t dash = name.find('-');
  Unit unit{.chip = name.substr(0, dash)};
  if (unit.chip != "Ascend310" && unit.chip != "Ascend310P" && unit.chip != "Ascend910" &&
      !(prefixed && name == "npu")) {
    return std::nullopt;
  }
  if (dash == std::string_view::npos) return unit;
  const std::string_view variant = name.substr(dash + 1);
  if (variant == "V") unit.board = "Atlas 300V";
  if (variant == "VPro") unit.board = "Atlas 300V Pro";
  if (variant == "IPro") unit.board = "Atlas 300I Pro";
  if (!unit.board.empty()) return unit;

  constexpr std::int64_t kMostCores = 1024;
  std::string_view cores = variant.substr(0, variant.find('.'));
  unit.cores = ConsumeSuffix(cores, "c") ? ParseInt(cores).value_or(0) : 0;
  return unit.cores > 0 && unit.cores <= kMostCores ? std::optional(unit) : std::nullopt;
}

std::optional<std::vector<DeviceId>> ParseDeviceIds(std::string_view list) {
  std::vector<DeviceId> devices;
  for (const std::string_view entry : Split(list, ',')) {
    if (Trim(entry).empty()) continue;
    std::optional<DeviceId> id = ParseDeviceId(Trim(entry));
    if (!id) return std::nullopt;
    devices.push_back(std::move(*id));
  }
  return devices;
}

Devices ReadDevices(Tally& tally) {
  const Pool source{.scheme = "ascend"};
  const Meta& node = tally.node().meta;
  Devices devices;
  if (const auto text = node.annotations.Find(kAllDevices);
      text && !ReadAllDevices(*text, devices)) {
    tally.WarnGarbled(source, node, kAllDevices);
  }
  const ConfigMap* map = tally.records().device_info;
  if (map == nullptr) return devices;
  const bool lists_read = ReadDeviceInfo(map->data.Get(kDeviceInfo), devices);
  devices.health_is_garbled = !lists_read || !Append(map->data.Get(kIsolated), devices.unhealthy);
  if (devices.health_is_garbled) {
    tally.WarnGarbled(source, map->meta, lists_read ? kIsolated : kDeviceInfo);
  }
  return devices;
}

std::vector<DeviceId> DevicesOf(Tally& tally, const Pool& pool, const Pod& pod,
                                std::string_view resource) {
  for (const std::string_view key : {kMounted, resource}) {
    // On the Atlas 950, Volcano's has logic IDs, which are another numbering.
    if (key == "huawei.com/npu" || key == kCoreResource) continue;
    std::optional<std::vector<DeviceId>> devices = ParseDeviceIds(pod.meta.annotations.Get(key));
    if (!devices) tally.WarnGarbled(pool, pod.meta, key);
    if (!devices || !devices->empty()) return devices.value_or(std::vector<DeviceId>());
  }
  return {};
}

void ApplyDevices(Tally& tally, Pool& pool, const Devices& devices,
                  const std::function<bool(const DeviceId&)>& belongs) {
  if (!pool.total || !pool.advertised) return;
  for (const DeviceId& id : devices.unhealthy) {
    if (belongs(id)) CardAt(pool, id.chip).healthy = false;
  }
  const std::int64_t marked = std::count_if(pool.cards.begin(), pool.cards.end(),
                                            [](const Card& card) { return card.healthy == false; });
  if (pool.unhealthy) pool.unhealthy = std::clamp(marked, *pool.unhealthy, *pool.total);
  if (devices.health_is_garbled) pool.unhealthy.reset();

  const auto named = [&] { return static_cast<std::int64_t>(pool.cards.size()); };
  if (named() > pool.total) {
    tally.Warn("bad-object", pool,
               "its pods and its device-info ConfigMap name more chips than it has, so which chip "
               "is whose is unknown");
    pool.cards.clear();
    for (Holding& holding : pool.holdings) {
      if (!std::exchange(holding.card, "").empty()) holding.spread = 1;
    }
    return;
  }
  // These lists only add names, so one that is out of date is passed over.
  for (const std::vector<DeviceId>* list : {&devices.all, &devices.free}) {
    const std::size_t before = pool.cards.size();
    for (const DeviceId& id : *list) {
      if (belongs(id)) CardAt(pool, id.chip);
    }
    if (named() > pool.total) pool.cards.resize(before);
  }
}

}  // namespace ascend

bool IsAscendAnnotation(std::string_view key) {
  constexpr std::string_view kChips = "huawei.com/Ascend";
  const bool names_chip =
      key.size() > kChips.size() && key.starts_with(kChips) && IsDigit(key[kChips.size()]);
  return names_chip || key == ascend::kMounted || key == ascend::kKubeletChoice ||
         key == ascend::kCoreResource || key == ascend::kCoreQuota || key == ascend::kMemoryQuota ||
         key == ascend::kAllDevices;
}

bool IsDeviceInfoData(std::string_view key) {
  return key == ascend::kDeviceInfo || key == ascend::kIsolated;
}

std::string_view DeviceInfoNodeOf(const ConfigMap& map) {
  std::string_view name = map.meta.name;
  const bool describes =
      map.meta.namespace_name == kConfigMapNamespace && ConsumePrefix(name, kDeviceInfoPrefix);
  return describes ? name : "";
}

bool ReadsDeviceInfo(const Node& node) {
  return std::any_of(node.capacity.begin(), node.capacity.end(), [](const Resources::Entry& entry) {
    return !entry.amount.IsZero() &&
           (ascend::ParseUnit(entry.name) || entry.name == ascend::kCoreResource);
  });
}

}  // namespace xpuview::scheme
