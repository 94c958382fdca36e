#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace xpuview::render {

enum class Tone : std::uint8_t { kPlain, kHeading, kGood, kWarning, kBad, kFaint };

struct Cell {
  // NOLINTBEGIN(google-explicit-constructor): a row is written as a list of texts.
  Cell(std::string content, Tone shade = Tone::kPlain) : text(std::move(content)), tone(shade) {}
  Cell(std::string_view content, Tone shade = Tone::kPlain) : text(content), tone(shade) {}
  Cell(const char* content, Tone shade = Tone::kPlain) : text(content), tone(shade) {}
  // NOLINTEND(google-explicit-constructor)

  std::string text;
  Tone tone;
};

// Aligns text in columns by its width on a terminal. Control characters are spelt out.
class Table {
 public:
  explicit Table(bool colour, std::size_t indent = 0, std::size_t gap = 2)
      : colour_(colour), indent_(indent), gap_(gap) {}

  void AddRow(std::vector<Cell> cells);
  void AddHeadings(const std::vector<std::string_view>& headings);
  // Headings with dashes under them.
  void AddUnderlined(const std::vector<std::string_view>& headings);

  // The rows added since the last call. Columns never shrink, so later rows line up with these.
  std::string Take();

 private:
  bool colour_;
  std::size_t indent_;
  std::size_t gap_;
  std::vector<std::vector<Cell>> rows_;
  std::vector<std::size_t> widths_;
};

}  // namespace xpuview::render
