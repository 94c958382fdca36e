#include "render/csv.h"

#include "base/display.h"
#include "base/text.h"

namespace xpuview::render {
namespace {

bool StartsFormula(std::string_view text) { return Trim(text).find_first_of("=+-@") == 0; }

void AppendField(std::string& out, const Datum& field) {
  std::string text;
  // Where the list separator is a semicolon, a spreadsheet starts a new cell after each.
  const std::string printable = Printable(field.Text());
  for (const std::string_view piece : Split(printable, ';')) {
    if (piece.data() != printable.data()) text += ';';
    if (!field.AsNumber() && StartsFormula(piece)) text += '\'';
    text += piece;
  }
  if (text.find_first_of(",;\"") == std::string::npos) {
    out += text;
    return;
  }
  out += '"';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

}  // namespace

std::string CsvLine(const std::vector<Datum>& fields) {
  std::string out;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (i > 0) out += ',';
    AppendField(out, fields[i]);
  }
  return out + '\n';
}

}  // namespace xpuview::render
