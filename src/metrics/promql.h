// The queries that we make. None grows with the cluster.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/usage.h"

namespace xpuview::metrics {

// Label matchers that go into every selector.
class Filter {
 public:
  // Each such as `cluster=prod` or `{cluster="prod", env=~"a|b"}`. Values stay values, whatever is
  // in them.
  static Result<Filter> ParseAll(const std::vector<std::string>& texts);

  // The selector for that matcher and ours.
  std::string Select(std::string_view matcher) const;
  bool empty() const { return matchers_.empty(); }

 private:
  std::string matchers_;  // Each after a comma.
};

// Says which of a query's branches a result is from, since functions drop a series' name.
inline constexpr std::string_view kBranchLabel = "xpuview_branch";
inline constexpr std::string_view kScrapedBranch = "scraped";
inline constexpr std::string_view kDownBranch = "down";

// The latest value of every series in the table of exporters.
std::string ReadingsQuery(const Filter& filter, bool with_signs);
// When each target was last scraped, and which are down. A target is known for an exporter by its
// job's name, or if `thorough` also by what it has served in the last hour.
std::string TargetsQuery(const Filter& filter, bool thorough);
// For a range query: the peak of each series of those names in each step. The name is the branch.
// Steps of over five minutes can hide a gap. For them, branches NAME@EXPORTER have a point for each
// step in which a card, a part or a container went unmeasured for five minutes.
std::string PeaksQuery(const Filter& filter, const std::vector<std::string>& names,
                       std::int64_t step);

// The raw series of utilisation.
std::string BusyQuery(const Filter& filter);
// Together, all the raw series of those cards of one vendor. Each fits in a URL for 16 cards.
std::vector<std::string> CardQueries(const Filter& filter, std::string_view vendor,
                                     const std::vector<std::string>& uuids);

// The steps that cover `window` seconds up to `end`, and five minutes at least, so that the spacing
// of samples shows.
History HistoryFor(Time window, Time end);

}  // namespace xpuview::metrics
