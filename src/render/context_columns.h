// Lists whose rows are from several contexts of the kubeconfig.
#pragma once

#include "render/list.h"

namespace xpuview::render {

struct ContextRow {
  std::string_view context;
  std::size_t row = 0;  // In the sheet that lacks the context.
};

struct ContextState {
  std::string name;
  std::optional<Time> as_of;  // Absent if it has failed.
  std::string error;
};

std::vector<Heading> WithContextHeading(std::vector<Heading> headings);
// Those rows of the sheet, each with its context first. `rows` must outlive it.
Sheet WithContexts(const Sheet& sheet, const std::vector<ContextRow>& rows);

// A document has the contexts beside its items.
std::string RenderContexts(const Sheet& sheet, const std::vector<Appendix>& appendices,
                           const std::vector<ContextState>& contexts,
                           const std::vector<Warning>& warnings, Time as_of, const Style& style);

}  // namespace xpuview::render
