#include "cli/refresh.h"

#include <thread>

namespace xpuview::cli {
namespace {

// Only where people read: a stream of JSON, YAML or CSV stays one that a program can.
std::string Separator(render::Format format, Time as_of, Rule rule) {
  if (format == render::Format::kJson) return "\n";
  if (format == render::Format::kYaml) return "---\n";
  if (format == render::Format::kCsv) return "";
  return fmt::format("{:-<{}} {} {:-<{}}\n", "", rule.before, FormatLocalTime(as_of), "",
                     rule.after);
}

}  // namespace

Status AwaitRefresh(const std::vector<Warning>& warnings, Time as_of, Rule rule,
                    render::Style& style) {
  constexpr auto kRefreshInterval = std::chrono::seconds(2);
  if (IsStale(warnings)) {
    Terminal::Note("warning: stale: these figures are as of " + FormatLocalTime(as_of));
  }
  RETURN_IF_ERROR(Terminal::Print(Separator(style.format, as_of, rule)));
  if (style.format == render::Format::kCsv) style.headers = false;
  std::this_thread::sleep_for(kRefreshInterval);
  return {};
}

}  // namespace xpuview::cli
