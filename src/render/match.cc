#include "render/match.h"

#include <algorithm>
#include <optional>
#include <string>

#include "base/text.h"

namespace xpuview::render {
namespace {

// Text to find anywhere in a row, or the value that one column must have. In lower case.
struct Term {
  std::optional<std::size_t> column;
  std::string text;
  std::optional<double> above;  // In place of a value.
};
using Alternatives = std::vector<Term>;

Term TermOf(std::string_view text, const std::vector<Heading>& headings) {
  const std::size_t sign = text.find_first_of("=>");
  const std::optional<std::size_t> column =
      sign == std::string_view::npos ? std::nullopt : FindColumn(headings, text.substr(0, sign));
  if (column) {
    const std::string value(text.substr(sign + 1));
    if (text[sign] == '=') return {column, value};
    if (const std::optional<double> number = ParseDouble(value)) return {column, "", number};
  }
  return {std::nullopt, std::string(text)};
}

std::vector<Alternatives> WantedBy(std::string_view text, const std::vector<Heading>& headings) {
  const std::string lower = Lowercase(text);
  std::vector<Alternatives> wanted;
  for (const std::string_view word : Split(lower, ' ')) {
    Alternatives any;
    for (const std::string_view part : Split(word, '|')) {
      if (!part.empty()) any.push_back(TermOf(part, headings));
    }
    if (!any.empty()) wanted.push_back(std::move(any));
  }
  return wanted;
}

void AppendWords(const Datum& value, std::string& words) {
  if (const auto* text = value.As<std::string>()) {
    words.append(*text).push_back('\n');
  } else if (const auto* list = value.As<Datum::List>()) {
    for (std::size_t i = 0; i < list->size; ++i) AppendWords(list->at(i), words);
  } else if (const auto* object = value.As<Datum::Object>()) {
    for (const Datum::Member& member : *object) AppendWords(member.value, words);
  }
}

std::string WordsOfRow(const Sheet& sheet, std::size_t row) {
  std::string words;
  for (std::size_t column = 0; column < sheet.headings.size(); ++column) {
    if (!sheet.headings[column].title.empty()) AppendWords(sheet.value(row, column), words);
  }
  return Lowercase(words);
}

bool HasWords(std::string_view words, std::string_view text) {
  // A pod is shown as namespace/name, and those are two values.
  const auto parts = Split(text, '/');
  return std::all_of(parts.begin(), parts.end(),
                     [&](std::string_view part) { return Contains(words, part); });
}

bool HasValue(const Sheet& sheet, std::size_t row, const Term& term) {
  if (term.above) return sheet.value(row, *term.column).AsNumber() > term.above;
  const auto lists_it = [&](const std::string& text) {
    return Contains(',' + Lowercase(text) + ',', ',' + term.text + ',');
  };
  return lists_it(sheet.value(row, *term.column).Text()) ||
         lists_it(sheet.cell(row, *term.column).text);
}

}  // namespace

std::vector<std::size_t> MatchingRows(std::string_view text, const Sheet& sheet) {
  const std::vector<Alternatives> wanted = WantedBy(text, sheet.headings);
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < sheet.rows; ++row) {
    std::optional<std::string> words;
    const auto holds = [&](const Term& term) {
      if (term.column) return HasValue(sheet, row, term);
      if (!words) words = WordsOfRow(sheet, row);
      return HasWords(*words, term.text);
    };
    if (std::all_of(wanted.begin(), wanted.end(), [&](const Alternatives& any) {
          return std::any_of(any.begin(), any.end(), holds);
        })) {
      rows.push_back(row);
    }
  }
  return rows;
}

}  // namespace xpuview::render
