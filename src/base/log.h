// The server's log: a JSON object on each line of standard error.
#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>

namespace xpuview {

enum class Level { kInfo, kWarning, kError };

// `message` is fixed text, and what varies goes in the fields. Thread-safe.
void Log(Level level, std::string_view message,
         std::initializer_list<std::pair<std::string_view, std::string_view>> fields = {});

}  // namespace xpuview
