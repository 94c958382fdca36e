#include "render/columns.h"

namespace xpuview::render {

void Sheet::Hide(std::string_view title) {
  for (Heading& heading : headings) {
    if (heading.title == title) heading.shown = Shown::kNever;
  }
}

Cell PlainCell(const Datum& value) {
  if (value.IsNull()) return {kUnknown, Tone::kFaint};
  std::string text = value.Text();
  return text.empty() ? Cell(kNone, Tone::kFaint) : Cell(std::move(text));
}

}  // namespace xpuview::render
