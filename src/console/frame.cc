#include "console/frame.h"

#include <algorithm>

namespace xpuview::console {

Frame Frame::Over(Time since, Time until) {
  constexpr Time kMostPoints = 120;
  constexpr Time kDay = 86'400;
  const Time span = std::max<Time>(until - since, 1);
  Time step = (span / (kMostPoints * kDay) + 1) * kDay;
  for (const Time round : {43'200, 21'600, 7200, 3600, 1800, 900, 300, 180, 60, 30, 15}) {
    if (span <= round * kMostPoints) step = round;
  }
  const Time start = since - since % step;
  const Time end = since + span;
  return {start, step, static_cast<std::size_t>((end - start + step - 1) / step), end};
}

std::vector<metrics::Moments> Frame::MomentsAt(std::size_t each) const {
  // Exporters are not scraped more often.
  constexpr Time kShortest = 15;
  Time parts = std::clamp<Time>(static_cast<Time>(each), 1, std::max<Time>(step / kShortest, 1));
  while (step % parts != 0) --parts;
  const Time gap = step / parts;
  std::vector<metrics::Moments> rows;
  if (const Time first = start + gap / 2; first < until) {
    rows.push_back({first, gap, static_cast<std::size_t>((until - 1 - first) / gap + 1)});
  }
  const Time last_start = StartOf(points - 1);
  if (const Time age = until - last_start; age <= gap / 2) {
    rows.push_back({last_start + age / 2, age, 1});
  }
  return rows;
}

void Means::Add(Time since, Time until, std::optional<double> value) {
  since = std::max(since, frame_.start);
  until = std::min(until, frame_.until);
  while (value && since < until) {
    const auto point = static_cast<std::size_t>((since - frame_.start) / frame_.step);
    const Time end = std::min(until, frame_.StartOf(point + 1));
    steps_[point].sum += *value * static_cast<double>(end - since);
    steps_[point].seconds += static_cast<double>(end - since);
    since = end;
  }
}

void Means::AddReading(Time since, Time until, std::optional<double> value) {
  Add(since == frame_.until && until > since ? since - 1 : since, until, value);
}

Values Means::Take() const {
  Values values;
  for (const auto& [sum, seconds] : steps_) {
    values.push_back(seconds > 0 ? std::optional(sum / seconds) : std::nullopt);
  }
  return values;
}

bool HasAny(const Values& values) {
  return std::any_of(values.begin(), values.end(), [](auto value) { return value.has_value(); });
}

}  // namespace xpuview::console
