#include "fit/site.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/text.h"

namespace xpuview::fit {
namespace {

constexpr double kUsualPodSlots = 110;
constexpr std::string_view kNotReadyTaint = "node.kubernetes.io/not-ready";
constexpr std::string_view kUnreachableTaint = "node.kubernetes.io/unreachable";
constexpr std::string_view kCordonTaint = "node.kubernetes.io/unschedulable";

std::string WordsOfTaint(const Taint& taint) {
  return fmt::format("{}{}{}:{}", taint.key, taint.value.empty() ? "" : "=", taint.value,
                     taint.effect);
}

// A pod that names its node is seen only by the kubelet, which minds no taint but NoExecute.
void CheckTaints(const Node& node, const Pod& pod, Terms& terms) {
  const auto repels = [&](const Taint& taint) {
    return (taint.effect == "NoExecute" ||
            (taint.effect == "NoSchedule" && pod.node_name.empty())) &&
           !pod.scheduling->Tolerates(taint);
  };
  bool is_marked_down = false;
  for (const Taint& taint : node.taints) {
    const bool of_readiness = taint.key == kNotReadyTaint || taint.key == kUnreachableTaint;
    is_marked_down |= of_readiness && taint.effect == "NoSchedule";
    if (!repels(taint)) continue;
    terms.Bar(of_readiness                ? Cause::kNotReady
              : taint.key == kCordonTaint ? Cause::kCordoned
                                          : Cause::kTaint,
              WordsOfTaint(taint));
  }
  // The scheduler goes by the taint alone, which follows the condition within seconds.
  if (node.ready != true && !is_marked_down &&
      repels({std::string(kNotReadyTaint), "", "NoSchedule"})) {
    terms.Bar(Cause::kNotReady);
  }
  if (node.cordoned && repels({std::string(kCordonTaint), "", "NoSchedule"})) {
    terms.Bar(Cause::kCordoned);
  }
}

bool Reaches(const Node& node, const Volume& volume) {
  const StringMap& labels = node.meta.labels;
  if (!volume.nodes.Admits(node.meta.name, labels)) return false;
  const auto has = [&](std::string_view key) { return labels.Find(key).has_value(); };
  if (volume.zones.empty() || std::ranges::none_of(kZoneLabels, has)) return true;
  return std::ranges::all_of(volume.zones, [&](const LabelRule& rule) {
    const std::string newer = fmt::format("topology.kubernetes.io/{}", WithoutDomain(rule.key));
    return rule.Admits(labels.Find(has(rule.key) ? rule.key : newer));
  });
}

// Null if none does.
const scheme::ShareDemand* DemandFor(const std::string& resource, const Terms& terms) {
  for (const scheme::ShareDemand* demand : terms.stands_for) {
    if (std::ranges::count(demand->resources, resource) > 0) return demand;
  }
  return nullptr;
}

}  // namespace

Measures::Measures(const std::vector<PodNeeds>& shapes, const scheme::ClusterFacts& facts)
    : names{"pods"} {
  for (const PodNeeds& shape : shapes) {
    for (const auto& [name, amount] : shape.pod.requests) {
      // Those that admission has added may take a question past its limit.
      if (!amount.IsZero() && names.size() < 2 * kMostResources) AddUnique(names, name);
    }
  }
  for (const std::string& name : names) {
    causes.push_back(name == "pods"                               ? Cause::kPodSlots
                     : name == "cpu"                              ? Cause::kCpu
                     : name == "memory"                           ? Cause::kMemory
                     : scheme::IsAcceleratorResource(name, facts) ? Cause::kCards
                                                                  : Cause::kOtherResource);
  }
  for (const PodNeeds& shape : shapes) {
    std::vector<double>& amounts = needs.emplace_back(1, 1.0);
    for (std::size_t i = 1; i < names.size(); ++i) {
      amounts.push_back(AmountOf(shape.pod.requests.Get(names[i]), i).value_or(0));
    }
  }
}

std::optional<double> Measures::AmountOf(const Quantity& quantity, std::size_t resource) const {
  if (causes[resource] == Cause::kCpu) return quantity.Millis();
  const std::optional<std::int64_t> whole = quantity.Whole();
  return whole ? std::optional(static_cast<double>(*whole)) : std::nullopt;
}

std::string Measures::Spelt(double amount, std::size_t resource) const {
  constexpr double kMebibyte = 1 << 20;
  constexpr double kGibibyte = 1 << 30;
  amount = std::max(0.0, amount);
  if (causes[resource] == Cause::kCpu) return FormatDecimal(amount / 1000, 3);
  if (IsExtendedResource(names[resource]) || amount < kMebibyte) return FormatDecimal(amount, 0);
  return amount < kGibibyte ? FormatDecimal(amount / kMebibyte, 2) + "Mi"
                            : FormatDecimal(amount / kGibibyte, 2) + "Gi";
}

void Terms::Bar(Cause cause, std::string_view words) {
  if (bars == 0 || cause < FirstBar()) detail = words;
  bars |= 1U << static_cast<unsigned>(cause);
}

Cause Terms::FirstBar() const { return static_cast<Cause>(std::countr_zero(bars)); }

SiteMaker::SiteMaker(const Question& question, const std::vector<PodNeeds>& shapes,
                     const Measures& measures, const state::Cluster& cluster)
    : question_(question),
      shapes_(shapes),
      measures_(measures),
      cluster_(cluster),
      with_fractions_(std::ranges::any_of(shapes, scheme::AsksForFraction, &PodNeeds::pod)) {}

void SiteMaker::CountUnits(const view::NodeRow& row, std::size_t shape, Site& site) const {
  Terms& terms = site.terms[shape];
  const Node& node = *row.node;
  const auto is_served = [&](const std::string& name) {
    return std::ranges::any_of(shapes_[shape].devices, [&](const DeviceNeed& need) {
      return need.is_limit && need.name == name && need.driver.empty();
    });
  };
  for (std::size_t i = 0; i < measures_.names.size(); ++i) {
    const std::string& name = measures_.names[i];
    if (measures_.needs[shape][i] == 0) continue;
    const Quantity* offered = node.allocatable.Find(name);
    const bool is_advertised = site.allocatable[i] + site.unhealthy[i] > 0;
    // A kubelet always reports these two, so a file without them has been trimmed.
    if (offered != nullptr ? !offered->known() : name == "cpu" || name == "memory") {
      terms.doubt = fmt::format("its allocatable {} is unknown", name);
    } else if (const scheme::ShareDemand* demand = DemandFor(name, terms)) {
      if (is_advertised && !demand->by_share) terms.counted |= 1ULL << i;
    } else if (is_advertised || !IsExtendedResource(name)) {
      terms.counted |= 1ULL << i;
    } else if (!is_served(name)) {
      terms.Bar(Cause::kResource, name);
    }
  }
  if (scheme::AsksForFraction(shapes_[shape].pod) && terms.stands_for.empty()) {
    terms.Bar(Cause::kResource, "whole NVIDIA cards for KAI to share");
  }
}

// Of the pools whose units it asks for. Those of its claims are checked card by card.
void SiteMaker::CheckModels(const view::NodeRow& row, std::size_t shape, Terms& terms) const {
  if (!terms.stands_for.empty()) return;
  const view::HardwareFilter& filter = question_.hardware;
  const Pod& pod = shapes_[shape].pod;
  for (const Pool& pool : row.pools) {
    if (std::ranges::none_of(pool.resources,
                             [&](const std::string& name) { return pod.requests.Has(name); })) {
      continue;
    }
    terms.scheme = pool.scheme == "time-slicing" || pool.scheme == "mps" ? "replicas" : "";
    const std::vector<std::string> models = pool.Models();
    for (const std::string& model : models) AddUnique(terms.models, model);
    if (filter.empty()) continue;
    const auto admits = [&](const std::string& model) { return filter.Admits(pool.vendor, model); };
    if (models.empty() ? !admits("") : std::ranges::none_of(models, admits)) {
      terms.Bar(Cause::kModel, Join(models, ", "));
      terms.has_unknown_model = models.empty() || pool.described;
    } else if (!filter.models.empty() && (pool.described || !std::ranges::all_of(models, admits))) {
      terms.doubt = "it has cards of several models, and the kubelet may give any";
    }
  }
}

void SiteMaker::CheckNode(const view::NodeRow& row, const PodNeeds& needs, Terms& terms) const {
  const Node& node = *row.node;
  const Pod& pod = needs.pod;
  if (!question_.groups.empty() &&
      (row.group == nullptr || std::ranges::count(question_.groups, row.group->name) == 0)) {
    terms.Bar(Cause::kGroup);
  }
  const auto is_another = [&](const std::string& name) {
    return !name.empty() && name != row.name;
  };
  if (is_another(pod.node_name) || !pod.nodes->Admits(row.name, node.meta.labels) ||
      std::ranges::any_of(needs.claim_nodes, is_another)) {
    terms.Bar(Cause::kSelector);
  }
  for (const Volume* volume : needs.volumes) {
    if (!Reaches(node, *volume)) terms.Bar(Cause::kVolume, volume->meta.name);
  }
  CheckTaints(node, pod, terms);
}

void SiteMaker::CheckSize(std::size_t shape, Site& site) const {
  Terms& terms = site.terms[shape];
  auto room = static_cast<double>(kMostPods);
  for (std::size_t i = 0; i < measures_.names.size(); ++i) {
    if ((terms.counted >> i & 1U) == 0) continue;
    const double need = measures_.needs[shape][i];
    room = std::min(room, std::floor(site.allocatable[i] / need));
    if (measures_.causes[i] == Cause::kCards && site.allocatable[i] + site.unhealthy[i] < need) {
      terms.Bar(Cause::kTooSmall);
    }
  }
  terms.room_if_empty = static_cast<std::int64_t>(room);
  for (const CardClaim& claim : terms.claims) {
    terms.room_if_empty = RoomOnCards(site.cards, claim, terms.room_if_empty);
    if (terms.room_if_empty > 0) continue;
    std::vector<CardRoom> mended = site.cards;
    for (CardRoom& card : mended) card.is_out = false;
    if (RoomOnCards(mended, claim, 1) == 0) terms.Bar(Cause::kTooSmall);
  }
}

Site SiteMaker::Make(const view::NodeRow& row) {
  const Node& node = *row.node;
  Site site{.index = cluster_.FindNode(row.name), .terms = std::vector<Terms>(shapes_.size())};
  site.allocatable.reserve(measures_.names.size());
  site.unhealthy.reserve(measures_.names.size());
  for (std::size_t i = 0; i < measures_.names.size(); ++i) {
    const std::string& name = measures_.names[i];
    const Quantity* offered = node.allocatable.Find(name);
    const double amount = offered != nullptr ? measures_.AmountOf(*offered, i).value_or(0)
                          : i == 0           ? kUsualPodSlots
                                             : 0;
    const double capacity = measures_.causes[i] == Cause::kCards
                                ? measures_.AmountOf(node.capacity.Get(name), i).value_or(0)
                                : 0;
    site.allocatable.push_back(amount);
    site.unhealthy.push_back(std::max(0.0, capacity - amount));
  }
  site.holders.reserve(row.holders.size());
  for (const view::Holder& holder : row.holders) {
    if (holder.pod != nullptr) site.holders.emplace_back(holder.pod, holder.share);
  }
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
    Terms& terms = site.terms[shape];
    if (node.meta.unreadable) {
      terms.doubt = "it cannot be read";
    } else {
      ClaimCards(row, shape, site);
      ClaimDevices(row, shape, site);
      CountUnits(row, shape, site);
      CheckModels(row, shape, terms);
    }
    CheckNode(row, shapes_[shape], terms);
  }
  CorrectUnits(row, site);
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) CheckSize(shape, site);
  return site;
}

}  // namespace xpuview::fit
