#pragma once

#include <deque>
#include <initializer_list>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scheme/scheme.h"

namespace xpuview::scheme {

// A node and its pods. Accounts point into it.
class NodeBuilder {
 public:
  using Entries = std::vector<StringMap::Entry>;

  explicit NodeBuilder(Entries labels = {}, Entries annotations = {}) {
    node_.meta = {.name = "node",
                  .labels = StringMap(std::move(labels)),
                  .annotations = StringMap(std::move(annotations))};
  }
  // Without this, GCC cannot tell one label from a builder to copy.
  // NOLINTNEXTLINE(google-explicit-constructor): or a list would also convert to that builder.
  explicit NodeBuilder(std::initializer_list<StringMap::Entry> labels)
      : NodeBuilder(Entries(labels)) {}

  NodeBuilder& Offer(std::string_view resource, std::int64_t capacity, std::int64_t unhealthy = 0) {
    node_.capacity.Set(resource, Quantity(capacity));
    node_.allocatable.Set(resource, Quantity(capacity - unhealthy));
    return *this;
  }

  NodeBuilder& Hold(std::string_view resource, std::int64_t units, Entries annotations = {}) {
    Pod& pod = pods_.emplace_back(Pod{.node_name = "node", .phase = "Running"});
    pod.meta = {.name = std::to_string(pods_.size()),
                .annotations = StringMap(std::move(annotations))};
    pod.requests.Set(resource, Quantity(units));
    return *this;
  }

  NodeBuilder& Topology(Entries data) {
    topology_ = {.data = StringMap(std::move(data))};
    return *this;
  }

  Account Count() const {
    NodeRecords records{.node = &node_, .topology = topology_.data.empty() ? nullptr : &topology_};
    for (const Pod& pod : pods_) records.pods.push_back(&pod);
    return AccountFor(records, {});
  }

 private:
  Node node_;
  ConfigMap topology_;
  std::deque<Pod> pods_;
};

// An account's figures over all its pools. -1 is unknown.
struct Sums {
  std::int64_t total = 0;
  double held = 0;
  std::int64_t unheld = 0;
  std::int64_t unhealthy = 0;
  bool operator==(const Sums&) const = default;
};

inline Sums SumsOf(const Account& account) {
  std::optional<std::int64_t> total = 0;
  std::optional<double> held = 0;
  std::optional<std::int64_t> unheld = 0;
  std::optional<std::int64_t> unhealthy = 0;
  for (const Pool& pool : account.pools) {
    Accumulate(total, pool.total);
    Accumulate(unheld, pool.unheld);
    Accumulate(unhealthy, pool.unhealthy);
    for (const Holding& holding : pool.holdings) Accumulate(held, holding.share);
  }
  return {total.value_or(-1), held.value_or(-1), unheld.value_or(-1), unhealthy.value_or(-1)};
}

inline std::ostream& operator<<(std::ostream& out, const Sums& sums) {
  out << sums.total << " total, " << sums.held << " held, " << sums.unheld << " unheld, "
      << sums.unhealthy << " unhealthy";
  return out;
}

}  // namespace xpuview::scheme
