#include "state/host_usage.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "metrics/promql.h"
#include "scheme/device_id.h"
#include "scheme/model_name.h"

namespace xpuview::state {
namespace {

bool IsOnePlace(const Sighting& a, const Sighting& b) {
  return a.pod == b.pod && a.namespace_name == b.namespace_name && a.container == b.container &&
         a.part == b.part;
}

Sighting& SightingIn(CardReading& reading, Sighting wanted) {
  const auto found = std::find_if(reading.sightings.begin(), reading.sightings.end(),
                                  [&](const Sighting& known) { return IsOnePlace(known, wanted); });
  return found != reading.sightings.end() ? *found
                                          : reading.sightings.emplace_back(std::move(wanted));
}

Sighting SightingOf(const NamedPod& pod, std::string_view container, std::string_view part) {
  return {pod.namespace_name, pod.name, pod.uid, std::string(container), std::string(part),
          /*replica=*/"",     true};
}

// A process whose container is unknown goes with any of its pod's, as a pod's figures are their
// sum.
Sighting& SightingFor(const CardProcess& process, const Pod& pod, CardReading& reading) {
  Sighting seen = SightingOf({pod.meta.namespace_name, pod.meta.name, pod.meta.uid},
                             process.pod.container, process.instance);
  seen.is_of_process = true;
  for (const Sighting& known : reading.sightings) {
    if (seen.container.empty() && known.pod == seen.pod && known.part == seen.part &&
        known.namespace_name == seen.namespace_name) {
      seen.container = known.container;
    }
  }
  return SightingIn(reading, std::move(seen));
}

// A container without a process uses nothing, unless a process that nobody could place is its own.
void AddOwnFigures(CardReading& reading, const std::vector<CardProcess>& processes,
                   const NodeIndex& node, bool is_shared) {
  const auto is_placed = [](const CardProcess& process) {
    return process.is_of_host || !process.pod.uid.empty() || !process.pod.name.empty();
  };
  // Without the host's PIDs, a driver may list no process on a card that has some.
  constexpr double kMostOfNobody = 1 << 30;
  const Gauges& card = reading.gauges;
  const bool is_at_rest =
      card.memory_used_bytes && *card.memory_used_bytes <= kMostOfNobody && !(card.busy > 0);
  if (processes.empty() ? !is_at_rest : !std::ranges::all_of(processes, is_placed)) return;
  reading.lists_users = true;
  if (processes.empty() && !is_shared) return;
  for (const CardProcess& process : processes) {
    const Pod* pod = PodOnNode(process.pod, node);
    if (pod != nullptr) SightingFor(process, *pod, reading).has_process = true;
  }
  // The driver only samples a process's utilisation, so a card's own is better where it will do.
  const bool goes_by_process =
      (is_shared || reading.sightings.size() > 1) && reading.parts.empty() &&
      std::all_of(processes.begin(), processes.end(),
                  [](const CardProcess& process) { return process.busy.has_value(); });
  for (Sighting& sighting : reading.sightings) {
    sighting.own.memory_used_bytes = 0;
    if (goes_by_process && !processes.empty()) sighting.own.busy = 0;
  }
  for (const CardProcess& process : processes) {
    const Pod* pod = PodOnNode(process.pod, node);
    if (pod == nullptr) continue;
    Gauges& own = SightingFor(process, *pod, reading).own;
    Accumulate(own.memory_used_bytes, process.memory_used_bytes);
    Accumulate(own.busy, process.busy);
  }
}

CardReading ReadingOf(const CardSample& sample, const Host& host) {
  const bool by_minor = sample.minor && sample.vendor == "ascend";
  CardReading reading{.node = host.node,
                      .exporter = std::string(kAgentSource),
                      .vendor = sample.vendor,
                      .uuid = sample.uuid,
                      .address = sample.address,
                      .index = by_minor ? sample.minor : sample.index,
                      .index_is_minor = by_minor,
                      .model = scheme::ModelName(sample.model),
                      .driver_version = sample.driver_version,
                      .at = host.heard,
                      .gauges = sample.gauges};
  for (const CardInstance& instance : sample.instances) {
    const auto is_known = [&](const PartReading& part) { return part.id == instance.id; };
    if (std::none_of(reading.parts.begin(), reading.parts.end(), is_known)) {
      reading.parts.push_back({instance.id, instance.profile, instance.gauges});
    }
  }
  return reading;
}

// Sightings go by name, so this one would pass for its successor's.
bool IsOfEarlierPod(const Assignment& assignment, const NodeIndex& node, const Host& host) {
  const Pod* namesake = PodOnNode({assignment.pod.namespace_name, assignment.pod.name}, node);
  return namesake != nullptr && !IsAssignmentOf(assignment, *namesake, host);
}

std::vector<CardReading> ReadingsOf(const Host& host, const NodeIndex& node) {
  std::vector<CardReading> readings;
  readings.reserve(host.cards.size());
  for (const CardSample& sample : host.cards) readings.push_back(ReadingOf(sample, host));
  std::set<std::size_t> shared;
  static const KubeletDevices kNone;
  for (const Assignment& assignment : (host.devices ? *host.devices : kNone).assignments) {
    if (IsOfEarlierPod(assignment, node, host)) continue;
    for (const DeviceIds& devices : assignment.devices) {
      for (const std::string& id : devices.ids) {
        const scheme::DevicePlace place = scheme::LocateDevice(id, host.cards);
        // Under Volcano, the kubelet has the wrong chips.
        if (place.sample == nullptr || place.sample->vendor == "ascend") continue;
        const std::size_t i = place.sample - host.cards.data();
        SightingIn(readings[i], SightingOf(assignment.pod, devices.container, place.instance));
        if (place.is_replica) shared.insert(i);
      }
    }
  }
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const auto& processes = host.cards[i].processes;
    if (processes) AddOwnFigures(readings[i], *processes, node, shared.contains(i));
  }
  return readings;
}

bool IsOneCard(const CardReading& a, const CardReading& b) {
  if (!a.uuid.empty() && !b.uuid.empty()) return Lowercase(a.uuid) == Lowercase(b.uuid);
  if (!a.address.empty() && !b.address.empty()) return a.address == Lowercase(b.address);
  return a.vendor == b.vendor && a.index && a.index == b.index &&
         a.index_is_minor == b.index_is_minor;
}

void AddExporters(CardReading& reading, const CardReading& exported) {
  reading.gauges.FillIn(exported.gauges);
  reading.trace = exported.trace;
  reading.symptoms = exported.symptoms;
  for (PartReading& part : reading.parts) {
    for (const PartReading& other : exported.parts) {
      if (other.id != part.id) continue;
      part.gauges.FillIn(other.gauges);
      part.trace = other.trace;
    }
  }
  // Only exporters know of vNPUs and partitions.
  if (reading.vendor != "nvidia") reading.parts = exported.parts;
  for (const Sighting& sighting : std::exchange(reading.sightings, exported.sightings)) {
    Sighting& known = SightingIn(reading, sighting);
    known.current = true;
    known.has_process = sighting.has_process;
    if (known.own == Gauges()) known.own_is_pods = false;
    if (!known.own_is_pods) known.own.FillIn(sighting.own);
  }
}

void AddNode(const Host& host, const NodeIndex& node, std::span<const CardReading> exported,
             Usage& usage) {
  std::vector<CardReading> readings = ReadingsOf(host, node);
  const std::size_t ours = readings.size();
  for (const CardReading& other : exported) {
    const auto end = readings.begin() + static_cast<std::ptrdiff_t>(ours);
    const auto same = std::find_if(readings.begin(), end,
                                   [&](const CardReading& own) { return IsOneCard(own, other); });
    if (same != end) {
      AddExporters(*same, other);
    } else {
      readings.push_back(other);
    }
  }
  std::move(readings.begin(), readings.end(), std::back_inserter(usage.cards));
}

}  // namespace

const Pod* PodOnNode(const NamedPod& named, const NodeIndex& node) {
  // A static pod's UID on its node is a hash, and not that of its mirror.
  const bool goes_by_uid = named.HasClusterUid();
  for (const Pod* pod : node.pods) {
    const Meta& meta = pod->meta;
    if (goes_by_uid && !meta.uid.empty()
            ? meta.uid == named.uid
            : meta.name == named.name && meta.namespace_name == named.namespace_name) {
      return pod;
    }
  }
  return nullptr;
}

bool IsAssignmentOf(const Assignment& assignment, const Pod& pod, const Host& host) {
  constexpr Time kSkew = 2;
  const NamedPod& named = assignment.pod;
  if (named.name != pod.meta.name || named.namespace_name != pod.meta.namespace_name) return false;
  if (named.HasClusterUid() && !pod.meta.uid.empty()) return named.uid == pod.meta.uid;
  return !named.uid.empty() || !(assignment.since - host.clock_ahead + kSkew < pod.meta.created);
}

namespace {

void AddHostsToOwn(Cluster& cluster, const Needs& needs, bool takes_stale) {
  std::vector<const Host*> hosts;
  std::size_t cards = 0;
  bool any_has_cards = false;
  for (const std::shared_ptr<const Host>& host : cluster.hosts()) {
    if (host->cards.empty() || (host->age != Host::Age::kFresh && !takes_stale)) continue;
    any_has_cards = true;
    if (needs.usage_at_hand) break;  // Their samples tell that much, and are slow to convert.
    if (needs.subject == Needs::Subject::kNodes && !needs.AdmitsName(host->node)) continue;
    hosts.push_back(host.get());
    cards += host->cards.size();
  }
  if (!any_has_cards) return;
  static const Usage kNone;
  const Usage& exported = cluster.usage() != nullptr ? *cluster.usage() : kNone;
  if (needs.usage_at_hand && exported.survey.attempted) return;
  Usage usage{exported.survey};
  usage.survey.attempted = true;
  std::erase_if(usage.survey.warnings,
                [](const Warning& warning) { return warning.code == "no-metrics"; });
  usage.cards.reserve(std::max(cards, exported.cards.size()));
  auto next = exported.cards.begin();
  for (const Host* host : hosts) {
    for (; next != exported.cards.end() && next->node < host->node; ++next) {
      usage.cards.push_back(*next);
    }
    const std::span<const CardReading> of_node = cluster.ReadingsOn(host->node);
    next += std::ssize(of_node);
    if (const NodeIndex* node = cluster.FindNode(host->node)) AddNode(*host, *node, of_node, usage);
  }
  usage.cards.insert(usage.cards.end(), next, exported.cards.end());
  cluster.SetUsage(std::move(usage));
}

void AddTracesToOwn(Cluster& cluster, Time window, Fleet& fleet) {
  const auto is_agents = [](const CardReading& card) { return card.exporter == kAgentSource; };
  const Usage* before = cluster.usage();
  if (before == nullptr || std::none_of(before->cards.begin(), before->cards.end(), is_agents)) {
    return;
  }
  Usage usage = *before;
  History& history = usage.survey.history;
  if (!history.end) history = metrics::HistoryFor(window, Now());
  for (CardReading& card : usage.cards) {
    if (is_agents(card)) fleet.AddTraces(history, card);
  }
  cluster.SetUsage(std::move(usage));
}

}  // namespace

void AddHostUsage(Cluster& cluster, const Needs& needs, bool takes_stale) {
  const std::shared_ptr<const Usage> before = cluster.shared_usage();
  AddHostsToOwn(cluster, needs, takes_stale);
  if (cluster.shared_usage() == before) return;
  Pasts pasts = cluster.pasts();
  for (auto& [window, usage] : pasts) {
    Cluster over = usage == before ? cluster : cluster.Over(window);
    if (usage != before) AddHostsToOwn(over, needs, takes_stale);
    usage = over.shared_usage();
  }
  cluster.SetPasts(std::move(pasts));
}

void AddHostHistory(Cluster& cluster, Time window, Fleet& fleet) {
  AddTracesToOwn(cluster, window, fleet);
  Pasts pasts = cluster.pasts();
  for (auto& [own_window, usage] : pasts) {
    Cluster over = own_window == window ? cluster : cluster.Over(own_window);
    if (own_window != window) AddTracesToOwn(over, own_window, fleet);
    usage = over.shared_usage();
  }
  cluster.SetPasts(std::move(pasts));
}

}  // namespace xpuview::state
