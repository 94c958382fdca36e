#pragma once

#include <string>

#include "render/list.h"
#include "view/answer.h"
#include "view/node_detail.h"

namespace xpuview::render {

// As text for people, or as a list in JSON or YAML. Ages are counted up to `now`.
std::string RenderNodeDetails(const view::Answer<view::NodeDetail>& answer, const Style& style,
                              Time now);

}  // namespace xpuview::render
