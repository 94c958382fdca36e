#pragma once

#include <string_view>

#include "base/result.h"

namespace xpuview::kube {

enum class Syntax { kJson, kYaml };

inline constexpr std::size_t kSniffBytes = 4096;

// Tells the syntax of a text from its start. Fails, saying what to do, for things that people
// save by mistake: kubectl's tables and descriptions, its error output, archives.
Result<Syntax> Sniff(std::string_view start);

}  // namespace xpuview::kube
