#include "command/refresh.h"

namespace xpuview::command {
namespace {

// Only where people read: a stream of JSON, YAML or CSV stays one that a program can.
std::string Separator(render::Format format, std::string_view time, Rule rule) {
  if (format == render::Format::kJson) return "\n";
  if (format == render::Format::kYaml) return "---\n";
  if (format == render::Format::kCsv) return "";
  return fmt::format("{:-<{}} {} {:-<{}}\n", "", rule.before, time, "", rule.after);
}

}  // namespace

Status AwaitRefresh(const std::vector<Warning>& warnings, Time as_of, Rule rule,
                    render::Style& style, Context& context) {
  constexpr Milliseconds kRefreshInterval = 2000;
  if (IsStale(warnings)) {
    context.Note("warning: stale: these figures are as of " + context.LocalTime(as_of));
  }
  RETURN_IF_ERROR(context.Print(Separator(style.format, context.LocalTime(as_of), rule)));
  if (style.format == render::Format::kCsv) style.headers = false;
  return context.Pause(kRefreshInterval);
}

}  // namespace xpuview::command
