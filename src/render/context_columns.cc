#include "render/context_columns.h"

#include "render/cells.h"

namespace xpuview::render {
namespace {

Datum ContextDatum(const ContextState& context) {
  return Datum::Object{{"name", context.name},
                       {"asOf", TimeDatum(context.as_of)},
                       {"error", NullIfEmpty(context.error)}};
}

}  // namespace

std::vector<Heading> WithContextHeading(std::vector<Heading> headings) {
  headings.insert(headings.begin(), {"CONTEXT", "context"});
  return headings;
}

Sheet WithContexts(const Sheet& sheet, const std::vector<ContextRow>& rows) {
  Sheet whole{WithContextHeading(sheet.headings), rows.size()};
  whole.value = [&rows, value = sheet.value](std::size_t row, std::size_t column) {
    return column == 0 ? Datum(rows[row].context) : value(rows[row].row, column - 1);
  };
  whole.cell = [&rows, cell = sheet.cell](std::size_t row, std::size_t column) {
    return column == 0 ? PlainCell(rows[row].context) : cell(rows[row].row, column - 1);
  };
  return whole;
}

std::string RenderContexts(const Sheet& sheet, const std::vector<Appendix>& appendices,
                           const std::vector<ContextState>& contexts,
                           const std::vector<Warning>& warnings, Time as_of, const Style& style) {
  if (IsDocument(style.format)) {
    return ListDocument(sheet, warnings, as_of, style, appendices,
                        {{"contexts", Datum::Each(contexts, ContextDatum)}});
  }
  std::string out = RowStream(style).Render(sheet);
  if (!HasRoomForAppendix(style)) return out;
  for (const Appendix& appendix : appendices) AppendTable(appendix, style, out);
  return out;
}

}  // namespace xpuview::render
