// The steps of a chart, and the means within them.
#pragma once

#include <optional>
#include <vector>

#include "base/time.h"
#include "metrics/past.h"

namespace xpuview::console {

using Values = std::vector<std::optional<double>>;

struct Frame {
  Time start = 0;
  Time step = 0;
  std::size_t points = 0;
  Time until = 0;  // Within the last step, or its end.

  // At most some 120 steps of a round length, which begin at multiples of it.
  static Frame Over(Time since, Time until);
  static Frame UpTo(Time until, Time window) { return Over(until - window, until); }
  // Where to look so many times in each step, and never after `until`. A last step that is too
  // young for its first look has one in a row of its own.
  std::vector<metrics::Moments> MomentsAt(std::size_t each) const;
  Time StartOf(std::size_t point) const { return start + static_cast<Time>(point) * step; }
};

// The mean in each step, over the time for which a value is known.
class Means {
 public:
  explicit Means(const Frame& frame) : frame_(frame), steps_(frame.points) {}

  void Add(Time since, Time until, std::optional<double> value);
  // Also counts one that has only begun in the frame's closing second, which is the present.
  void AddReading(Time since, Time until, std::optional<double> value);
  Values Take() const;

 private:
  struct Step {
    double sum = 0;
    double seconds = 0;
  };
  Frame frame_;
  std::vector<Step> steps_;
};

bool HasAny(const Values& values);

}  // namespace xpuview::console
