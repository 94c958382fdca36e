#include "fit/repulsion.h"

#include <algorithm>
#include <unordered_map>

#include "base/text.h"

namespace xpuview::fit {
namespace {

constexpr std::string_view kByNamespaceLabels = "anti-affinity that selects namespaces by label";
constexpr std::string_view kByExclusion =
    "anti-affinity that leaves out namespaces, which some schedulers apply to those too";

// kube-scheduler 1.34 also tries a new pod's namespace selector on no labels at all, and if that
// passes, takes it to select every namespace. Nothing here tells which scheduler runs.
bool MayCoverWrongly(const Avoidance& term, const Meta& pod) {
  const auto admits_none = [](const LabelRule& rule) { return rule.Admits(std::nullopt); };
  const auto admits = [&](const LabelRule& rule) { return rule.Admits(pod.labels.Find(rule.key)); };
  return term.selects_namespaces && std::ranges::all_of(term.namespace_labels, admits_none) &&
         std::ranges::all_of(term.labels, admits);
}

}  // namespace

Repulsion::Repulsion(const std::vector<PodNeeds>& shapes, const std::vector<Site>& sites,
                     const Sight& sight)
    : shapes_(&shapes), sites_(&sites), sight_(&sight) {
  for (const PodNeeds& shape : shapes) {
    const Meta& own = shape.pod.meta;
    std::vector<std::size_t>& topologies = own_topologies_.emplace_back();
    for (const Avoidance& term : shape.pod.scheduling->avoids) {
      has_terms_ = true;
      if (term.Covers(own, own.namespace_name) == true) {
        topologies.push_back(TopologyOf(term.topology_key));
      }
      const auto is_covered = [&](const PodNeeds& other) {
        return term.Covers(other.pod.meta, own.namespace_name) == true;
      };
      if (term.topology_key != kHostnameLabel && std::ranges::any_of(shapes, is_covered)) {
        AddUnique(wide_keys_, term.topology_key);
      }
      const auto is_by_name = [](const LabelRule& rule) { return rule.key == kNamespaceNameLabel; };
      if (!std::ranges::all_of(term.namespace_labels, is_by_name)) {
        AddUnique(unevaluated_, kByNamespaceLabels);
      }
      if (sight && !sight("") &&
          (term.selects_namespaces || !std::ranges::all_of(term.namespaces, sight))) {
        AddUnique(unevaluated_, "anti-affinity to the pods of namespaces that you may not list");
      }
    }
  }
}

std::size_t Repulsion::TopologyOf(const std::string& key) {
  const auto known = std::ranges::find(topologies_, key, &Topology::key);
  if (known != topologies_.end()) return known - topologies_.begin();
  std::unordered_map<std::string_view, int> numbers;
  std::vector<int> domains;
  domains.reserve(sites_->size());
  for (const Site& site : *sites_) {
    const std::optional<std::string_view> value = site.node().meta.labels.Find(key);
    domains.push_back(
        value ? numbers.try_emplace(*value, static_cast<int>(numbers.size())).first->second : -1);
  }
  topologies_.push_back({key, std::make_shared<const std::vector<int>>(std::move(domains)),
                         std::vector<int>(numbers.size() * shapes_->size())});
  return topologies_.size() - 1;
}

void Repulsion::Note(std::size_t site, const Avoidance& term, std::size_t shape, int count) {
  // Any pod may name any key, and one that its own node lacks is of no effect.
  if (!(*sites_)[site].node().meta.labels.Find(term.topology_key)) return;
  Topology& topology = topologies_[TopologyOf(term.topology_key)];
  topology.repelled[(*topology.domains)[site] * shapes_->size() + shape] += count;
}

void Repulsion::Add(std::size_t site, const Pod& pod, int count) {
  const std::string& home = pod.meta.namespace_name;
  const auto is_seen = [&] { return !*sight_ || (*sight_)("") || (*sight_)(home); };
  for (std::size_t shape = 0; shape < shapes_->size(); ++shape) {
    const Pod& own = (*shapes_)[shape].pod;
    for (const Avoidance& term : own.scheduling->avoids) {
      const std::optional<bool> covers = term.Covers(pod.meta, own.meta.namespace_name);
      if (covers == true && is_seen()) Note(site, term, shape, count);
      if (covers == false && MayCoverWrongly(term, pod.meta) && is_seen()) {
        AddUnique(unevaluated_, kByExclusion);
      }
    }
    for (const Avoidance& term : pod.scheduling->avoids) {
      const std::optional<bool> covers = term.Covers(own.meta, home);
      if (!covers) AddUnique(unevaluated_, kByNamespaceLabels);
      if (covers == true) Note(site, term, shape, count);
    }
  }
}

bool Repulsion::Repels(std::size_t site, std::size_t shape) const {
  return std::ranges::any_of(topologies_, [&](const Topology& topology) {
    const int domain = (*topology.domains)[site];
    return domain >= 0 && topology.repelled[domain * shapes_->size() + shape] > 0;
  });
}

bool Repulsion::RepelsFromAfar(const Pod& pod) const {
  const auto avoids = [](const Pod& one, const Pod& other) {
    return std::ranges::any_of(one.scheduling->avoids, [&](const Avoidance& term) {
      return term.topology_key != kHostnameLabel &&
             term.Covers(other.meta, one.meta.namespace_name) == true;
    });
  };
  return MayConcern(pod) && std::ranges::any_of(*shapes_, [&](const PodNeeds& shape) {
           return avoids(pod, shape.pod) || avoids(shape.pod, pod);
         });
}

bool Repulsion::RepelsItself(std::size_t site, std::size_t shape) const {
  return std::ranges::any_of(own_topologies_[shape], [&](std::size_t topology) {
    return (*topologies_[topology].domains)[site] >= 0;
  });
}

}  // namespace xpuview::fit
