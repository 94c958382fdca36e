// Where the past readings of cards come from.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "console/frame.h"
#include "console/sample_log.h"
#include "ledger/ledger.h"
#include "state/cluster.h"

namespace xpuview::console {

// The words are part of the API.
inline constexpr std::string_view kFromPrometheus = "prometheus";
inline constexpr std::string_view kFromSamples = "samples";
inline constexpr std::string_view kFromLedger = "ledger";
inline constexpr std::string_view kFromDemo = "demo";

// All must outlive it.
struct Sources {
  const state::Cluster& cluster;  // With its present usage.
  ledger::Ledger& ledger;
  const SampleLog& samples;
  std::optional<metrics::Archive> archive;
  bool is_demo = false;
  const Stop& stop;
};

struct Curve {
  std::string node;
  ledger::Hardware card;
  std::string_view source = kFromSamples;
  // Those of samples are means. The others are of the moment in their middle.
  std::vector<Stretch> stretches;
};

inline constexpr std::size_t kLooksInStep = 6;

// Fills in each curve from Prometheus, and those of which it has nothing from the samples.
void ReadCurves(const Sources& sources, const Frame& frame, std::vector<Curve>& curves,
                std::vector<Warning>& warnings);

struct PastLoads {
  struct Look {
    Stretch around;
    Loads loads;  // By the groups of today.
  };
  std::string_view source = kFromPrometheus;
  std::vector<Look> looks;  // None without a source.
  std::vector<Warning> warnings;
  bool has_failed = false;
};
// Of the nodes that the cluster has now.
PastLoads ReadLoads(const Sources& sources, const Frame& frame);

// The time that the moment stands for.
Stretch Around(const metrics::Moments& moments, std::size_t moment);

}  // namespace xpuview::console
