// One list from several contexts of the kubeconfig.
#pragma once

#include "command/inquiry.h"
#include "render/context_columns.h"

namespace xpuview::command {

bool NamesContexts(const Options& options);
// For a command that takes --contexts, whose user may expect the same of a repeated --context.
void NoteIfContextRepeats(const Options& options, Context& context);

class ContextInquiry {
 public:
  struct Part {
    std::string context;
    Result<state::Cluster> cluster;
    std::vector<Warning> warnings;  // Of its answer.
    std::optional<Time> as_of;      // Absent until it has answered.
  };

  // Reads them all, in parallel. One that fails costs only its own part.
  static Result<ContextInquiry> Read(const Options& options, Context& context, state::Needs needs);

  const state::Needs& needs() const { return needs_; }
  // In the order in which they were named. Rows may point into their clusters.
  std::vector<Part>& parts() { return parts_; }

  // Takes all but the rows of a part's answer. False if that is none, as its nodes are unknown.
  template <typename Answer>
  static bool Accept(Part& part, Answer& answer) {
    if (const Status known = answer.rows.empty() ? RequireNodes(*part.cluster) : Status(); !known) {
      part.cluster = Failure(known.error());
      return false;
    }
    part.warnings = std::move(answer.warnings);
    part.as_of = answer.as_of;
    return true;
  }

  // Sorts and prints the list, with the parts' warnings, and then fails if a context has. `order`
  // is by the headings of render::WithContextHeading.
  Status Print(const render::Sheet& sheet, std::vector<render::ContextRow> rows,
               const render::Order& order, const std::vector<render::Appendix>& appendices,
               render::Style style, Context& context) const;

 private:
  std::vector<Warning> Warnings() const;

  state::Needs needs_;
  std::vector<Part> parts_;
};

// Moves one context's rows to the end of all.
template <typename Row>
void AddRowsOf(std::string_view context, std::vector<Row>& own, std::vector<Row>& all,
               std::vector<render::ContextRow>& places) {
  for (Row& row : own) {
    places.push_back({context, all.size()});
    all.push_back(std::move(row));
  }
}

}  // namespace xpuview::command
