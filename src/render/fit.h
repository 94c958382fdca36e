// The answers of `fit` and `why`, as text or as a document.
#pragma once

#include <string>

#include "fit/why.h"
#include "render/list.h"

namespace xpuview::render {

// What was asked about.
struct FitSubject {
  std::string namespace_name;  // Empty if it plays no part.
  std::string kind;            // Empty without a manifest.
  std::string name;
  std::int64_t minimum = 0;
};

std::string RenderFit(const fit::Answer& answer, const FitSubject& subject, const Style& style);
std::string RenderWhy(const fit::Why& why, const Style& style);

}  // namespace xpuview::render
