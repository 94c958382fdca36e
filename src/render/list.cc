#include "render/list.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <map>

#include "base/text.h"
#include "render/csv.h"
#include "render/document.h"

namespace xpuview::render {
namespace {

template <typename Keep>
std::vector<std::size_t> ColumnsWhere(const Sheet& sheet, const Keep& keep) {
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < sheet.headings.size(); ++i) {
    if (keep(sheet.headings[i])) columns.push_back(i);
  }
  return columns;
}

Datum WarningDatum(const Warning& warning) {
  return Datum::Object{{"code", warning.code},
                       {"source", warning.source},
                       {"object", NullIfEmpty(warning.object)},
                       {"message", warning.message}};
}

std::string Closed(Datum document, const std::vector<Warning>& warnings, Time as_of,
                   const Style& style) {
  const std::vector<Warning> few = style.is_excerpt ? FewOfEach(warnings) : std::vector<Warning>();
  document.Set("warnings", WarningsDatum(style.is_excerpt ? few : warnings));
  document.Set("asOf", FormatTime(as_of));
  document.Set("next", NullIfEmpty(style.next));
  return Document(document, style.format);
}

}  // namespace

bool Style::Omits(std::string_view path) const {
  return std::count(omitted.begin(), omitted.end(), path.substr(0, path.find('.'))) > 0;
}

std::vector<Warning> FewOfEach(const std::vector<Warning>& warnings) {
  constexpr std::size_t kMostOfCode = 5;
  std::vector<Warning> few;
  std::map<std::string_view, std::size_t> counts;
  for (const Warning& warning : warnings) {
    if (++counts[warning.code] <= kMostOfCode) few.push_back(warning);
  }
  for (const auto& [code, count] : counts) {
    if (count <= kMostOfCode) continue;
    few.push_back(*std::find_if(few.begin(), few.end(),
                                [code = code](const Warning& each) { return each.code == code; }));
    few.back().object.clear();
    few.back().message = fmt::format("and {} more like that", count - kMostOfCode);
  }
  return few;
}

std::optional<Format> ParseFormat(std::string_view name) {
  const auto found = std::find(kFormatNames.begin(), kFormatNames.end(), Lowercase(name));
  if (found == kFormatNames.end()) return std::nullopt;
  return static_cast<Format>(found - kFormatNames.begin());
}

std::string Document(const Datum& datum, Format format) {
  return format == Format::kYaml ? ToYaml(datum) : ToJson(datum, 2) + '\n';
}

Datum ItemOf(const Sheet& sheet, std::size_t row) {
  Datum item;
  for (std::size_t column = 0; column < sheet.headings.size(); ++column) {
    const Heading& heading = sheet.headings[column];
    if (heading.path.empty()) continue;
    Datum value = sheet.value(row, column);
    if (!heading.if_set || !value.IsNull()) item.Set(heading.path, std::move(value));
  }
  return item;
}

Datum ItemsOf(const Sheet& sheet) {
  return Datum::List{sheet.rows, [&sheet](std::size_t row) { return ItemOf(sheet, row); }};
}

Datum WarningsDatum(const std::vector<Warning>& warnings) {
  return Datum::Each(warnings, WarningDatum);
}

std::string ListDocument(Datum items, const std::vector<Warning>& warnings, Time as_of,
                         const Style& style) {
  return Closed(Datum::Object{{"items", std::move(items)}}, warnings, as_of, style);
}

std::string ListDocument(const Sheet& sheet, const std::vector<Warning>& warnings, Time as_of,
                         const Style& style, const std::vector<Appendix>& appendices,
                         const Datum::Object& facts) {
  constexpr std::size_t kMostBesideExcerpt = 50;
  std::list<Sheet> kept;
  const auto items_of = [&](const Sheet& whole, std::size_t most) {
    Sheet& part = kept.emplace_back(whole);
    part.rows = std::min(part.rows, most);
    for (Heading& heading : part.headings) {
      if (style.Omits(heading.path)) heading.path = {};
    }
    return ItemsOf(part);
  };
  Datum document = Datum::Object{{"items", items_of(sheet, sheet.rows)}};
  for (const auto& [key, title, beside] : appendices) {
    if (style.Omits(key)) continue;
    document.Set(key, items_of(beside, style.is_excerpt ? kMostBesideExcerpt : beside.rows));
    if (!style.is_excerpt) continue;
    document.Set(fmt::format("{}Total", key), static_cast<std::int64_t>(beside.rows));
  }
  for (const auto& [key, value] : facts) document.Set(key, value);
  return Closed(std::move(document), warnings, as_of, style);
}

void AppendTable(const Appendix& appendix, const Style& style, std::string& out) {
  if (appendix.sheet.rows == 0) return;
  out += fmt::format("{}{}\n{}", out.empty() ? "" : "\n", appendix.title,
                     RowStream(style).Render(appendix.sheet));
}

std::string RenderList(const Sheet& sheet, const std::vector<Warning>& warnings, Time as_of,
                       const Style& style, const Appendix* appendix) {
  if (IsDocument(style.format)) {
    return ListDocument(sheet, warnings, as_of, style,
                        appendix != nullptr ? std::vector{*appendix} : std::vector<Appendix>());
  }
  std::string out = RowStream(style).Render(sheet);
  if (appendix != nullptr && HasRoomForAppendix(style)) AppendTable(*appendix, style, out);
  return out;
}

std::string RowStream::Render(const Sheet& sheet) {
  if (style_.format == Format::kCsv) return AsCsv(sheet);
  if (!IsDocument(style_.format)) return AsTable(sheet);
  std::string out;
  for (std::size_t row = 0; row < sheet.rows; ++row) {
    const Datum item = ItemOf(sheet, row);
    out += style_.format == Format::kYaml ? "---\n" + ToYaml(item) : ToJson(item, 0) + '\n';
  }
  return out;
}

std::string RowStream::AsTable(const Sheet& sheet) {
  const std::vector<std::size_t> columns = ColumnsWhere(sheet, [&](const Heading& heading) {
    return heading.shown == Shown::kAlways ||
           (heading.shown == Shown::kWide && style_.format == Format::kWide);
  });
  if (sheet.rows > 0 && std::exchange(style_.headers, false)) {
    std::vector<std::string_view> titles;
    titles.reserve(columns.size());
    for (const std::size_t column : columns) titles.push_back(sheet.headings[column].title);
    table_.AddHeadings(titles);
  }
  for (std::size_t row = 0; row < sheet.rows; ++row) {
    std::vector<Cell> cells;
    cells.reserve(columns.size());
    for (const std::size_t column : columns) cells.push_back(sheet.cell(row, column));
    table_.AddRow(std::move(cells));
  }
  return table_.Take();
}

std::string RowStream::AsCsv(const Sheet& sheet) {
  const std::vector<std::size_t> columns = ColumnsWhere(sheet, [](const Heading& heading) {
    return !heading.title.empty() && (!heading.path.empty() || heading.in_csv);
  });
  std::string out;
  const auto add_line = [&](const auto& field_of) {
    std::vector<Datum> fields;
    fields.reserve(columns.size());
    for (const std::size_t column : columns) fields.emplace_back(field_of(column));
    out += CsvLine(fields);
  };
  if (std::exchange(style_.headers, false)) {
    add_line([&](std::size_t column) { return sheet.headings[column].title; });
  }
  for (std::size_t row = 0; row < sheet.rows; ++row) {
    add_line([&](std::size_t column) { return sheet.value(row, column); });
  }
  return out;
}

}  // namespace xpuview::render
