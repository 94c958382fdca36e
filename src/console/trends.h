// The lines of the charts.
#pragma once

#include "console/curves.h"
#include "render/datum.h"

namespace xpuview::console {

struct Line {
  std::string_view metric;
  std::string_view source;
  Values values;
  std::string node;
  ledger::Hardware card;
  bool is_whole_card = false;  // Of a job: others may have had a part in it.
};

struct Trend {
  Frame frame;
  std::vector<Line> lines;
  std::int64_t cards_left_out = 0;
  std::vector<Warning> warnings;
};

// Of those groups, or of all for none. `past` is ReadLoads's for that frame.
Result<Trend> TrendOfCluster(const Sources& sources, const Frame& frame,
                             const std::vector<std::string>& groups, const PastLoads& past);

// Of the cards that the node has had in that time, or of one: by UUID, or else by index.
Result<Trend> TrendOfNode(const Sources& sources, const Frame& frame, const std::string& node,
                          const std::string& uuid, std::optional<std::int64_t> index);

// While it held them. It has no lines if it never held any.
Trend TrendOfJob(const Sources& sources, const ledger::Tenures& tenures, Time now);

// Without its warnings. It refers to `trend`, which must outlive it.
render::Datum TrendDatum(const Trend& trend);

}  // namespace xpuview::console
