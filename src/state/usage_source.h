#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "metrics/access.h"
#include "metrics/past.h"
#include "state/source.h"

namespace xpuview::state {

struct UsageOptions {
  metrics::Access prometheus;
  // Its address comes from settings, so it gives way to a snapshot's own readings.
  bool prometheus_is_default = false;
  std::vector<std::string> exporters;
  std::vector<std::string> files;
  Milliseconds timeout = 0;
  // Told at each reading which Prometheus has had readings, if one has.
  std::function<void(std::optional<metrics::Archive>)> on_archive;
};

// Adds usage to each reading of `objects`, as far as it can be had: that never fails a reading.
// Where the options name no source, it looks for one through `api`, unless that is null.
std::unique_ptr<Source> WithUsage(std::unique_ptr<Source> objects, UsageOptions options,
                                  Needs needs, std::shared_ptr<kube::Credentials> api);

}  // namespace xpuview::state
