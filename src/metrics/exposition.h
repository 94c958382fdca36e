#pragma once

#include <string>
#include <string_view>

#include "kube/decode/stream.h"
#include "metrics/series.h"

namespace xpuview::metrics {

inline constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20;

// Reads Prometheus's text format and OpenMetrics. A line that cannot be read costs only itself.
class ExpositionParser final : public kube::StreamDecoder {
 public:
  explicit ExpositionParser(SeriesSink sink) : sink_(std::move(sink)) {}

  Status Feed(std::string_view chunk) override;
  // Fails if there was text and none of it was a sample.
  Status Finish() override;

  // Says how many lines were left out, and what is wrong with the first. Empty if none was.
  std::string Flaws() const;

 private:
  void Line(std::string_view line);

  SeriesSink sink_;
  std::string unended_;
  std::string unescaped_;  // Backs the labels of `series_` that had escapes.
  Series series_;
  std::size_t lines_ = 0;
  std::size_t samples_ = 0;
  std::size_t bad_lines_ = 0;
  std::string first_flaw_;
};

}  // namespace xpuview::metrics
