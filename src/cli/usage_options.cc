#include "cli/usage_options.h"

#include <algorithm>

#include "base/text.h"
#include "metrics/access.h"

namespace xpuview::cli {
namespace {

constexpr Time kDay = 86'400;

Result<Milliseconds> TimeoutOf(const Options& options) {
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

Result<double> ThresholdOf(const std::string& given) {
  std::string_view text = Trim(given);
  const bool has_sign = ConsumeSuffix(text, "%");
  const double percent = ParseDouble(Trim(text)).value_or(0);
  constexpr double kFinest = 0.01;
  // 0.05 could be meant either way.
  if (percent >= (has_sign ? kFinest : 1) && percent <= 100) return percent / 100;
  return FailAs(ErrorKind::kUsage,
                "--below is a percentage from 0.01% to 100%, such as 5%, not '{}'", Excerpt(given));
}

}  // namespace

Result<state::UsageOptions> UsageOptionsOf(const Options& options,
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

Result<Time> WindowOf(const std::string& text, std::string_view flag, Time usual) {
  constexpr Time kMostDays = 90;
  if (text.empty()) return usual;
  // Days come first, as in 1d12h. A bare number could be of any unit.
  const std::size_t mark = text.find('d');
  const bool has_days = mark != std::string::npos;
  const std::optional<double> days = has_days ? ParseDouble(text.substr(0, mark)) : 0;
  const std::string rest = text.substr(mark + 1);
  const std::optional<Milliseconds> part = rest.empty() ? 0 : ParseDuration(rest);
  if (days >= 0 && days <= kMostDays && part && !IsDigit(text.back())) {
    const Time seconds = static_cast<Time>(*days * kDay) + *part / 1000;
    if (seconds > 0 && seconds <= kMostDays * kDay) return seconds;
  }
  return FailAs(ErrorKind::kUsage, "{} is a time from 1s to {}d, such as 30m or 2h, not '{}'", flag,
                kMostDays, Excerpt(text));
}

Result<view::IdleQuestion> IdleQuestionOf(const Options& options,
                                          const settings::Settings& settings) {
  view::IdleQuestion question{.prices = settings.prices, .currency = settings.currency};
  ASSIGN_OR_RETURN(question.window, WindowOf(options.window, "--for", question.window));
  if (!options.below.empty()) {
    ASSIGN_OR_RETURN(question.below, ThresholdOf(options.below));
  }
  return question;
}

}  // namespace xpuview::cli
