#pragma once

#include <string>
#include <vector>

#include "kube/decode/stream.h"
#include "kube/decode/value_scanner.h"
#include "metrics/series.h"

namespace xpuview::metrics {

// Reads the JSON reply to an instant or a range query, holding one series at a time.
class QueryReply final : public kube::StreamDecoder {
 public:
  explicit QueryReply(SeriesSink sink) : sink_(std::move(sink)) {}

  Status Feed(std::string_view chunk) override;
  // Fails unless the reply is whole and says that the query succeeded.
  Status Finish() override;

  // The server's own, such as that some of its stores did not answer. Known after Finish.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  enum class Stage { kBefore, kWithin, kAfter };

  void FindResults();
  Status CutResults();
  Status Emit(std::string_view text);

  SeriesSink sink_;
  Stage stage_ = Stage::kBefore;
  std::string envelope_;  // The reply less its results.
  std::string unread_;
  std::size_t scanned_ = 0;
  kube::ValueScanner scanner_;
  JsonParser parser_;
  Series series_;
  std::vector<std::string> warnings_;
};

}  // namespace xpuview::metrics
