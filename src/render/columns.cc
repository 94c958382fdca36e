#include "render/columns.h"

#include "base/text.h"

namespace xpuview::render {

std::optional<std::size_t> FindColumn(const std::vector<Heading>& headings, std::string_view name) {
  const std::string lower = Lowercase(name);
  for (std::size_t i = 0; i < headings.size() && !lower.empty(); ++i) {
    for (const std::string_view own : {headings[i].title, headings[i].path, headings[i].alias}) {
      if (Lowercase(own) == lower) return i;
    }
  }
  return std::nullopt;
}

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
