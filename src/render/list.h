#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/warning.h"
#include "render/columns.h"

namespace xpuview::render {

enum class Format : std::uint8_t { kTable, kWide, kJson, kYaml, kCsv };

// In the order of Format.
inline const std::vector<std::string> kFormatNames = {"table", "wide", "json", "yaml", "csv"};
std::optional<Format> ParseFormat(std::string_view name);

// Whether a list in that format holds its own warnings.
inline bool IsDocument(Format format) { return format == Format::kJson || format == Format::kYaml; }

struct Style {
  Format format = Format::kTable;
  bool headers = true;
  bool colour = false;
  std::string next;  // How to ask for the page after this one, if there is one.
  std::string match;
  std::vector<std::string> omitted;  // Members of items, and lists beside them.
  bool is_excerpt = false;           // So the warnings and the lists beside items are cut short.

  bool Omits(std::string_view path) const;
};

// Rows of another sort that go with a list: beside its items in a document, or under its table.
struct Appendix {
  std::string_view key;
  std::string_view title;
  Sheet sheet;
};
inline bool HasRoomForAppendix(const Style& style) {
  return IsDocument(style.format) || (style.format != Format::kCsv && style.headers);
}

// In YAML, or else JSON.
std::string Document(const Datum& datum, Format format);

// The {items, warnings, asOf, next} document, in JSON or YAML.
std::string ListDocument(Datum items, const std::vector<Warning>& warnings, Time as_of,
                         const Style& style);
// With more beside its items.
std::string ListDocument(const Sheet& sheet, const std::vector<Warning>& warnings, Time as_of,
                         const Style& style, const std::vector<Appendix>& appendices,
                         const Datum::Object& facts = {});

// Adds its title and its table to `out`, if it has rows.
void AppendTable(const Appendix& appendix, const Style& style, std::string& out);

// A whole list. An empty table has no header either.
std::string RenderList(const Sheet& sheet, const std::vector<Warning>& warnings, Time as_of,
                       const Style& style, const Appendix* appendix = nullptr);

// Writes rows in batches, as a watch does: the header once, JSON as one item a line, and YAML as
// one item a document.
class RowStream {
 public:
  explicit RowStream(const Style& style) : style_(style), table_(style.colour) {}
  std::string Render(const Sheet& sheet);

 private:
  std::string AsTable(const Sheet& sheet);
  std::string AsCsv(const Sheet& sheet);

  Style style_;
  Table table_;
};

// Five of each code at most, and one more that counts the rest.
std::vector<Warning> FewOfEach(const std::vector<Warning>& warnings);

// One row as an element of `items`.
Datum ItemOf(const Sheet& sheet, std::size_t row);
// Each refers to its argument, which must outlive it.
Datum ItemsOf(const Sheet& sheet);
Datum WarningsDatum(const std::vector<Warning>& warnings);

}  // namespace xpuview::render
