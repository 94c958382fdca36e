// The flags of `fit` that describe its pods.
#pragma once

#include <optional>
#include <vector>

#include "command/options.h"
#include "fit/question.h"

namespace xpuview::command {

struct FitFlags {
  std::optional<std::int64_t> pods;
  Resources requests;
  Selector selector;
  std::vector<Toleration> tolerations;

  static Result<FitFlags> Of(const Options& options);
  // The pods that the flags alone describe. `defaults` are for what they leave out.
  PodSet Pods(const LimitRange& defaults) const;
  // Adds the selector and the tolerations.
  void Constrain(Pod& pod) const;
};

}  // namespace xpuview::command
