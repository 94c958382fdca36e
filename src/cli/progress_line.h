#pragma once

#include <thread>

#include "base/stop.h"
#include "state/source.h"

namespace xpuview::cli {

// While it lives, shows on a terminal's standard error how a read that takes long is going.
class ProgressLine {
 public:
  explicit ProgressLine(const state::Progress& progress);
  // Rubs the line out.
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

 private:
  Stop stop_;
  std::thread thread_;
};

}  // namespace xpuview::cli
