#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "view/free.h"
#include "view/violations.h"

namespace xpuview::view {

struct GroupRow {
  const ResourceGroup* group = nullptr;
  bool is_certain = false;  // Else it is a pool that stands in for definitions that are unknown.
  std::int64_t nodes = 0;
  std::int64_t ready_nodes = 0;
  bool is_degraded = false;  // A node is not Ready or is cordoned, or a card is unhealthy or gone.
  CpuLoad cpu;
  Sum total;
  Sum held;
  Sum free;
  Sum unhealthy;
  bool total_is_estimate = false;
  std::vector<std::string> models;
  std::optional<std::int64_t> jobs;  // That hold cards.
  std::optional<bool> is_shared = false;
  std::vector<std::string> sharing_schemes;
  std::vector<std::string> namespaces;  // As far as the asker may know them.
  std::optional<std::int64_t> violations;
  std::int64_t undecided = 0;

  bool Exact() const {
    return !total_is_estimate && total.is_exact() && held.is_exact() && free.is_exact() &&
           unhealthy.is_exact();
  }
  // ok, degraded, down or empty.
  std::string_view StatusWord() const;
};

// The groups that `needs` selects, by name. Read for them as for violations.
Answer<GroupRow> Groups(const state::Cluster& cluster, const state::Needs& needs);

}  // namespace xpuview::view
