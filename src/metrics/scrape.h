// Reads exporters ourselves, live or saved.
#pragma once

#include <string>
#include <vector>

#include "metrics/channel.h"
#include "metrics/harvest.h"

namespace xpuview::metrics {

inline constexpr std::size_t kMostScrapesAtOnce = 16;

struct ScrapeTarget {
  Channel channel;
  Target origin;
};

// Gives up on the rest once none has answered for `timeout`, and after six times that in any case.
Harvest Scrape(const std::vector<ScrapeTarget>& targets, Milliseconds timeout, const Stop& stop);

// A saved scrape, or the saved reply to an instant query. `-` is standard input. Its samples are
// stale unless they are from about `as_of`, or when the file was written if that is earlier.
Harvest ReadMetricsFile(const std::string& path, Time as_of);

}  // namespace xpuview::metrics
