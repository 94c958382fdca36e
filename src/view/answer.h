#pragma once

#include <vector>

#include "base/time.h"
#include "model/warning.h"

namespace xpuview::view {

// Rows point into the cluster that they were made of, which must outlive them.
// In every row, an absent value is unknown.
template <typename Row>
struct Answer {
  std::vector<Row> rows;
  std::vector<Warning> warnings;
  Time as_of = 0;
};

}  // namespace xpuview::view
