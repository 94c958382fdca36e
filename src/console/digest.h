// All that the overview, the map and the search need of every card, worked out ahead of being
// asked. It names every tenant's jobs, and points into no cluster.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "console/card_letters.h"
#include "console/sample_log.h"
#include "view/free.h"

namespace xpuview::console {

struct NodeDigest {
  std::string name;
  std::string group;  // Its pool, while the definitions are unknown.
  view::CardCounts counts;
  Load load;
  struct Stock : view::Stock {
    std::optional<double> unhealthy;
    Load load;
  };
  std::vector<Stock> stocks;
  Letters letters;
  std::vector<std::int8_t> percents;  // Of each card, or -1. Empty if none is measured.
  std::string uuids;                  // Of each card, and each before a newline.
};

// What one job holds in one group.
struct Holdings {
  std::string namespace_name;
  Owner job;
  std::string group;
  std::optional<double> share = 0;
  Load load;  // In shares.
  bool is_whole_card = false;
  std::vector<std::string> models;
};

struct Digest {
  std::vector<NodeDigest> nodes;   // Those that have cards, or may.
  std::vector<Holdings> holdings;  // Those of one job stand together.
  std::vector<Warning> warnings;
  Time as_of = 0;
  bool knows_groups = false;
  std::vector<std::string> groups;  // Sorted.

  // False once there is another group, or a node has moved to one. A node that joins does not
  // count, or a cluster that grows would be digested for every question.
  bool StandsFor(const state::NodeGroups& present) const;
};

// `cluster` has its usage, if there is any. What is measured now goes into `log`.
Digest DigestOf(const state::Cluster& cluster, SampleLog& log, Time now);

}  // namespace xpuview::console
