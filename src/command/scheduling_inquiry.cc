#include "command/scheduling_inquiry.h"

namespace xpuview::command {

Result<render::Style> ProseStyleOf(const Options& options, const Context& context,
                                   std::string_view command) {
  ASSIGN_OR_RETURN(render::Style style, StyleOf(options, context));
  if (style.format != render::Format::kCsv) return style;
  return FailAs(ErrorKind::kUsage, "`{}` has no CSV form; give -o json", command);
}

Result<std::unique_ptr<Inquiry>> OpenForScheduling(const Options& options, Context& context,
                                                   const std::string& namespace_name,
                                                   state::Needs needs) {
  RETURN_IF_ERROR(RequireSight(namespace_name, context.Sight()));
  Options wide = options;
  wide.names.clear();
  wide.selector.clear();
  wide.groups.clear();
  if (!namespace_name.empty()) wide.namespace_name = namespace_name;
  needs.every_pod = needs.jobs = needs.demand = needs.scheduling = true;
  needs.usage = needs.faults = needs.defers_history = true;
  needs.history = state::kUsualWindow;
  needs.asked_namespace = namespace_name;
  return Inquiry::Open(wide, context, std::move(needs));
}

}  // namespace xpuview::command
