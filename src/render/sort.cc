#include "render/sort.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"

namespace xpuview::render {
namespace {

// A value in a form that compares as it should.
struct Rank {
  bool unknown = false;
  double number = 0;
  std::string text;
};

// Each run of digits gets its length before it, so that gpu-9 comes before gpu-10.
std::string Naturalize(std::string_view text) {
  std::string natural;
  while (!text.empty()) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    std::string_view run = text.substr(0, std::max<std::size_t>(digits, 1));
    text.remove_prefix(run.size());
    if (digits > 0) {
      run.remove_prefix(std::min(run.find_first_not_of('0'), run.size()));
      natural += fmt::format("0{:03}", run.size());
    }
    natural += run;
  }
  return natural;
}

Rank RankOf(const Datum& value) {
  if (value.IsNull()) return {.unknown = true};
  const std::optional<double> number = value.AsNumber();
  // Rounded as it is shown, so that rows which look equal are.
  return number ? Rank{.number = ParseDouble(value.Text()).value_or(*number)}
                : Rank{.text = Naturalize(value.Text())};
}

}  // namespace

Result<Order> Order::Parse(std::string_view text, const std::vector<Heading>& headings) {
  Order order;
  if (text.empty()) return order;
  for (const std::string_view given : Split(text, ',')) {
    std::string_view name = Trim(given);
    const bool descending = ConsumePrefix(name, "-");
    if (ConsumePrefix(name, "{")) ConsumeSuffix(name, "}");
    ConsumePrefix(name, ".");
    const std::optional<std::size_t> column = FindColumn(headings, name);
    if (!column) {
      return FailAs(ErrorKind::kUsage, "cannot sort by '{}'. The columns are: {}", Excerpt(given),
                    Join(SortNames(headings), ", "));
    }
    order.keys_.push_back({*column, descending});
  }
  return order;
}

std::vector<std::size_t> Order::Ranking(const Sheet& sheet) const {
  std::vector<std::size_t> ranking(sheet.rows);
  std::iota(ranking.begin(), ranking.end(), 0);
  std::vector<Rank> ranks(sheet.rows);
  for (auto key = keys_.rbegin(); key != keys_.rend(); ++key) {
    for (std::size_t row = 0; row < sheet.rows; ++row) {
      ranks[row] = RankOf(sheet.value(row, key->column));
    }
    std::stable_sort(ranking.begin(), ranking.end(), [&](std::size_t first, std::size_t second) {
      if (ranks[first].unknown != ranks[second].unknown) return ranks[second].unknown;
      const Rank& a = ranks[key->descending ? second : first];
      const Rank& b = ranks[key->descending ? first : second];
      return a.number != b.number ? a.number < b.number : a.text < b.text;
    });
  }
  return ranking;
}

bool Order::Reads(std::size_t column) const {
  return std::any_of(keys_.begin(), keys_.end(),
                     [&](const Key& key) { return key.column == column; });
}

std::vector<std::string> SortNames(const std::vector<Heading>& headings) {
  std::vector<std::string> names;
  for (const Heading& heading : headings) {
    AddUnique(names, Lowercase(Contains(heading.title, "(") ? heading.path : heading.title));
  }
  return names;
}

}  // namespace xpuview::render
