#include "render/exposition.h"

#include <fmt/core.h>

#include "base/display.h"
#include "base/text.h"

namespace xpuview::render {

void Exposition::Family(std::string_view name, std::string_view help) {
  name_ = fmt::format("xpuview_{}", name);
  text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help,
                       name.ends_with("_total") ? "counter" : "gauge");
}

void Exposition::Add(Labels labels, std::optional<double> value) {
  if (!value) return;
  text_ += name_;
  char separator = '{';
  for (const auto& [key, text] : labels) {
    if (text.empty()) continue;
    text_.append(1, std::exchange(separator, ',')).append(key).append("=\"");
    for (const char c : Printable(text)) {
      if (c == '\\' || c == '"') text_ += '\\';
      text_ += c;
    }
    text_ += '"';
  }
  text_.append(separator == ',' ? "} " : " ").append(FormatDecimal(*value, 6)).append(1, '\n');
}

}  // namespace xpuview::render
