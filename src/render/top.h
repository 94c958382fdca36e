// The outputs of `top node`, in arena's layouts.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "render/list.h"
#include "view/top_node.h"

namespace xpuview::render {

const std::vector<Column<view::TopNode>>& TopColumns();

// A table with its footer, or CSV. `named` is whether the nodes were chosen by name.
std::string TopSummary(const std::vector<view::TopNode>& nodes, bool named, const Style& style);
// A block for each node.
std::string TopDetails(const std::vector<view::TopNode>& nodes, bool colour);
// JSON or YAML.
std::string TopDocument(const std::vector<view::TopNode>& nodes, Format format);

}  // namespace xpuview::render
