#include "base/log.h"

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <string>

#include "base/json_syntax.h"
#include "base/time.h"

namespace xpuview {

void Log(Level level, std::string_view message,
         std::initializer_list<std::pair<std::string_view, std::string_view>> fields) {
  constexpr std::array<std::string_view, 3> kNames = {"info", "warning", "error"};
  std::string line = fmt::format(R"({{"time":"{}","level":"{}","message":)", FormatTime(Now()),
                                 kNames[static_cast<std::size_t>(level)]);
  AppendJsonString(line, message);
  for (const auto& [key, value] : fields) {
    line += ',';
    AppendJsonString(line, key);
    line += ':';
    AppendJsonString(line, value);
  }
  line += "}\n";
  // One call, so that lines of several threads do not mix.
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace xpuview
