#include "render/match.h"

#include <algorithm>
#include <string>

#include "base/text.h"

namespace xpuview::render {
namespace {

void AppendWords(const Datum& value, std::string& words) {
  if (const auto* text = value.As<std::string>()) {
    words.append(*text).push_back('\n');
  } else if (const auto* list = value.As<Datum::List>()) {
    for (std::size_t i = 0; i < list->size; ++i) AppendWords(list->at(i), words);
  } else if (const auto* object = value.As<Datum::Object>()) {
    for (const Datum::Member& member : *object) AppendWords(member.value, words);
  }
}

}  // namespace

std::vector<std::size_t> MatchingRows(std::string_view text, const Sheet& sheet) {
  std::string lower = Lowercase(text);
  // A pod is shown as namespace/name, and those are two values.
  std::replace(lower.begin(), lower.end(), '/', ' ');
  const auto wanted = Split(lower, ' ');
  std::vector<std::size_t> rows;
  std::string words;
  for (std::size_t row = 0; row < sheet.rows; ++row) {
    words.clear();
    for (std::size_t column = 0; column < sheet.headings.size(); ++column) {
      if (!sheet.headings[column].title.empty()) AppendWords(sheet.value(row, column), words);
    }
    words = Lowercase(words);
    if (std::all_of(wanted.begin(), wanted.end(),
                    [&](std::string_view word) { return Contains(words, word); })) {
      rows.push_back(row);
    }
  }
  return rows;
}

}  // namespace xpuview::render
