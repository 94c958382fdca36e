// Finds Prometheus and exporters in a cluster. The channels go through the API server's proxy.
#pragma once

#include <string>
#include <vector>

#include "metrics/channel.h"

namespace xpuview::metrics {

// The Services that look like query servers, likeliest first, and no more than four.
Result<std::vector<Channel>> FindPrometheus(kube::Credentials& api, Milliseconds timeout,
                                            const Stop& stop);

struct ExporterPod {
  std::string name;
  std::string node;
  std::string ip;
  std::string phase;
  std::string_view vendor;
  Channel channel;
};

// Those that are on a node and have not ended, by namespace and name.
Result<std::vector<ExporterPod>> FindExporterPods(kube::Credentials& api, Milliseconds timeout,
                                                  const Stop& stop);

}  // namespace xpuview::metrics
