#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace xpuview::render {

// Prometheus's text format, a family at a time.
class Exposition {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  // Labels as they are written, for those that several families share.
  class LabelText {
   public:
    LabelText(Labels labels);

   private:
    friend Exposition;
    std::string text_;
  };

  // Starts the family `xpuview_NAME`, which is a counter if that ends in `_total`.
  void Family(std::string_view name, std::string_view help);
  // An unknown value has no series, and an empty label is left out.
  void Add(Labels labels, std::optional<double> value);
  void Add(const LabelText& labels, std::optional<double> value);

  std::string Take() { return std::move(text_); }

 private:
  std::string name_;
  std::string text_;
};

}  // namespace xpuview::render
