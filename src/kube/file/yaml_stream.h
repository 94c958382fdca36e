#pragma once

#include "kube/decode/object_reader.h"
#include "kube/file/byte_source.h"

namespace xpuview::kube {

// How much anchors and aliases may add to one input. A few lines of them can spell gigabytes.
inline constexpr std::size_t kMaxAliasBytes = std::size_t{32} << 20;

// Reads YAML documents from UTF-8 text and hands them on as JSON, a list item at a time. Scalars
// become strings, apart from null, true, false and plain integers, so `1.10` keeps its spelling.
// Errors start with line and column.
Status ReadYaml(ByteSource& source, DocumentHandler& handler);

}  // namespace xpuview::kube
