#include "command/contexts.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "base/text.h"

namespace xpuview::command {
namespace {

using Part = ContextInquiry::Part;

Result<state::Cluster> ReadOne(ContextSource& opened, const state::Needs& needs) {
  ASSIGN_OR_RETURN(const std::unique_ptr<state::Source> source, std::move(opened.source));
  ASSIGN_OR_RETURN(state::Reading reading, source->Read());
  RETURN_IF_ERROR(RequireGroups(needs.groups, reading.cluster));
  return std::move(reading.cluster);
}

bool SaysItLacks(const Warning& warning, const std::string& node) {
  return warning.code == "not-found" && warning.source == "nodes" && warning.object == node;
}

bool HasNode(const Part& part, const std::string& node) {
  return part.cluster && std::none_of(part.warnings.begin(), part.warnings.end(),
                                      [&](const Warning& each) { return SaysItLacks(each, node); });
}

}  // namespace

bool NamesContexts(const Options& options) {
  return options.all_contexts || !options.contexts.empty();
}

void NoteIfContextRepeats(const Options& options, Context& context) {
  if (!options.repeats_context) return;
  context.Note(fmt::format(
      "this is of context {} alone, as the last --context counts. --contexts reads several",
      options.connection.context));
}

Result<ContextInquiry> ContextInquiry::Read(const Options& options, Context& context,
                                            state::Needs needs) {
  // Each takes a few threads and connections.
  constexpr std::size_t kMostAtOnce = 32;
  RETURN_IF_ERROR(CompleteNeeds(options, context, needs));
  ASSIGN_OR_RETURN(std::vector<ContextSource> sources, context.OpenContexts(options, needs));
  ContextInquiry inquiry;
  for (const ContextSource& each : sources) {
    inquiry.parts_.push_back({each.context, Fail("unread")});
  }
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> readers(std::min(sources.size(), kMostAtOnce));
  for (std::future<void>& reader : readers) {
    reader = std::async(std::launch::async, [&] {
      for (std::size_t at = next++; at < sources.size(); at = next++) {
        inquiry.parts_[at].cluster = ReadOne(sources[at], needs);
      }
    });
  }
  for (std::future<void>& reader : readers) reader.get();
  inquiry.needs_ = std::move(needs);
  return inquiry;
}

std::vector<Warning> ContextInquiry::Warnings() const {
  // A node that was named need be in only one of them.
  std::vector<std::string> found = needs_.names;
  std::erase_if(found, [&](const std::string& node) {
    return std::none_of(parts_.begin(), parts_.end(),
                        [&](const Part& part) { return HasNode(part, node); });
  });
  std::vector<Warning> warnings;
  for (const Part& part : parts_) {
    if (part.cluster) continue;
    warnings.push_back(
        {"failed-context", "context", part.context,
         fmt::format("context {} is left out: {}", part.context, part.cluster.error().message)});
  }
  for (const Part& part : parts_) {
    for (Warning warning : part.warnings) {
      const auto is_of = [&](const std::string& node) { return SaysItLacks(warning, node); };
      if (std::any_of(found.begin(), found.end(), is_of)) continue;
      warning.message = fmt::format("context {}: {}", part.context, warning.message);
      warnings.push_back(std::move(warning));
    }
  }
  return warnings;
}

Status ContextInquiry::Print(const render::Sheet& sheet, std::vector<render::ContextRow> rows,
                             const render::Order& order,
                             const std::vector<render::Appendix>& appendices, render::Style style,
                             Context& context) const {
  std::vector<render::ContextState> states;
  std::vector<std::string> failed;
  std::optional<Time> as_of;
  for (const Part& part : parts_) {
    states.push_back({part.context, part.as_of, part.cluster ? "" : part.cluster.error().message});
    if (!part.cluster) failed.push_back(part.context);
    if (part.as_of && (!as_of || part.as_of < as_of)) as_of = part.as_of;
  }
  const std::vector<Warning> warnings = Warnings();
  if (!as_of || !render::IsDocument(style.format)) context.Warn(warnings);
  // An empty list would pass for an answer.
  if (as_of) {
    render::Sheet whole = render::WithContexts(sheet, rows);
    RETURN_IF_ERROR(Arrange(rows, whole, order, style, context));
    if (rows.empty() && !render::IsDocument(style.format)) context.Note("nothing was found");
    RETURN_IF_ERROR(
        context.Print(render::RenderContexts(whole, appendices, states, warnings, *as_of, style)));
  }
  if (failed.empty()) return RequireNamed(warnings, needs_);
  return Fail("no answer from {}: {}", Plural(failed.size(), "context"), Join(failed, ", "));
}

}  // namespace xpuview::command
