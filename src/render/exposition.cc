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

Exposition::LabelText::LabelText(Labels labels) {
  for (const auto& [key, text] : labels) {
    if (text.empty()) continue;
    text_.append(1, text_.empty() ? '{' : ',').append(key).append("=\"");
    for (const char c : Printable(text)) {
      if (c == '\\' || c == '"') text_ += '\\';
      text_ += c;
    }
    text_ += '"';
  }
  if (!text_.empty()) text_ += '}';
}

void Exposition::Add(Labels labels, std::optional<double> value) {
  if (value) Add(LabelText(labels), value);
}

void Exposition::Add(const LabelText& labels, std::optional<double> value) {
  if (!value) return;
  text_.append(name_).append(labels.text_).append(1, ' ');
  text_.append(FormatDecimal(*value, 6)).append(1, '\n');
}

}  // namespace xpuview::render
