// Writes a Datum as JSON or YAML. Both are safe to print on a terminal.
#pragma once

#include <string>

#include "render/datum.h"

namespace xpuview::render {

// On one line when `indent` is 0. There is no final newline.
std::string ToJson(const Datum& datum, int indent);

// Reads the same under YAML 1.1 and 1.2, and ends with a newline.
std::string ToYaml(const Datum& datum);

}  // namespace xpuview::render
