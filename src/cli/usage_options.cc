#include "cli/usage_options.h"

#include <algorithm>

#include "base/text.h"
#include "metrics/access.h"

namespace xpuview::cli {
namespace {

Result<Milliseconds> TimeoutOf(const command::Options& options) {
  constexpr Milliseconds kUsual = 10'000;
  if (options.metrics_timeout.empty()) {
    const Milliseconds of_api = ParseDuration(options.request_timeout).value_or(0);
    return of_api > 0 ? of_api : kUsual;
  }
  const Milliseconds timeout = ParseDuration(options.metrics_timeout).value_or(0);
  if (timeout > 0) return timeout;
  return FailAs(ErrorKind::kUsage, "--metrics-timeout is a time such as 10s, not '{}'",
                Excerpt(options.metrics_timeout));
}

}  // namespace

Result<state::UsageOptions> UsageOptionsOf(const command::Options& options,
                                           const settings::Settings& settings) {
  state::UsageOptions usage{options.prometheus, false, options.exporters, options.metrics_files};
  metrics::Access& access = usage.prometheus;
  const bool is_told = !access.url.empty() || !usage.exporters.empty() || !usage.files.empty();
  if (is_told && (options.demo || options.no_metrics)) {
    return FailAs(ErrorKind::kUsage, "give {} or a source of metrics, not both",
                  options.demo ? "--demo" : "--no-metrics");
  }
  if (std::count(usage.files.begin(), usage.files.end(), "-") +
              std::count(options.files.begin(), options.files.end(), "-") >
          1 &&
      std::count(usage.files.begin(), usage.files.end(), "-") > 0) {
    return FailAs(ErrorKind::kUsage, "only one of -f and --metrics-file can be standard input");
  }
  for (const std::string& url : usage.exporters) {
    if (url.empty() || !metrics::Check({.url = url})) {
      return FailAs(ErrorKind::kUsage, "--exporter is a URL such as http://gpu-1:9400/metrics");
    }
  }
  if (const Status checked = metrics::Check(access); !checked) {
    return FailAs(ErrorKind::kUsage, "the flags for Prometheus: {}", checked.error().message);
  }
  if (!is_told) {
    metrics::Access usual = settings.prometheus;
    if (usual.url.empty()) usual.FillFrom(metrics::ArenaAccess(net::ProcessEnvironment));
    access.FillFrom(usual);
    usage.prometheus_is_default = !access.url.empty();
  }
  if (access.url.empty() && (access.HasLogin() || !access.certificate_file.empty())) {
    return FailAs(ErrorKind::kUsage, "credentials for Prometheus need --prometheus URL");
  }
  ASSIGN_OR_RETURN(usage.timeout, TimeoutOf(options));
  return usage;
}

}  // namespace xpuview::cli
