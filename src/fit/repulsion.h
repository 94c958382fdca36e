// Required anti-affinity, between a question's pods and those that are on nodes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "fit/site.h"

namespace xpuview::fit {

class Repulsion {
 public:
  using Sight = std::function<bool(std::string_view)>;
  // All must outlive it. A pod in a namespace that is not seen matches none of the shapes' terms,
  // or those could be used to guess at its labels.
  Repulsion(const std::vector<PodNeeds>& shapes, const std::vector<Site>& sites,
            const Sight& sight);

  // For a pod that comes to the site, or with a negative `count` leaves it.
  void Add(std::size_t site, const Pod& pod, int count);
  bool Repels(std::size_t site, std::size_t shape) const;
  // Whether one such pod there would keep out a second.
  bool RepelsItself(std::size_t site, std::size_t shape) const;
  bool MayConcern(const Pod& pod) const { return has_terms_ || !pod.scheduling->avoids.empty(); }
  // Whether it and a shape's pod may keep each other from more than one node.
  bool RepelsFromAfar(const Pod& pod) const;

  // Whether placing a pod on one node can bear on another.
  bool Reaches() const { return !wide_keys_.empty(); }
  // Then how many fit depends on the order in which they are placed.
  bool IsTangled() const { return wide_keys_.size() > 1; }
  const std::vector<std::string>& unevaluated() const { return unevaluated_; }

 private:
  // The nodes that have one value of a label are a domain.
  struct Topology {
    std::string key;
    std::shared_ptr<const std::vector<int>> domains;  // By site. -1 without the label.
    std::vector<int> repelled;                        // By domain and shape.
  };
  std::size_t TopologyOf(const std::string& key);
  void Note(std::size_t site, const Avoidance& term, std::size_t shape, int count);

  const std::vector<PodNeeds>* shapes_;
  const std::vector<Site>* sites_;
  const Sight* sight_;
  bool has_terms_ = false;
  std::vector<Topology> topologies_;
  std::vector<std::vector<std::size_t>> own_topologies_;  // By shape: where it avoids its like.
  std::vector<std::string> wide_keys_;
  std::vector<std::string> unevaluated_;
};

}  // namespace xpuview::fit
