#include "metrics/query_reply.h"

#include <limits>

#include "base/text.h"

namespace xpuview::metrics {
namespace {

constexpr std::size_t kMaxEnvelopeBytes = std::size_t{1} << 20;

Failure NotAReply() { return Fail("the reply is not that of Prometheus's query API"); }

// [time, "value"]. A value that is no number is NaN.
Series::Point PointOf(Json pair) {
  Series::Point point{.value = std::numeric_limits<double>::quiet_NaN()};
  bool is_first = true;
  pair.ForEachElement([&](Json element) {
    if (std::exchange(is_first, false)) {
      point.time = element.AsDouble().value_or(0);
    } else {
      point.value = ParseSampleValue(element.StringOrEmpty()).value_or(point.value);
    }
  });
  return point;
}

}  // namespace

Status QueryReply::Feed(std::string_view chunk) {
  (stage_ == Stage::kWithin ? unread_ : envelope_) += chunk;
  if (stage_ == Stage::kBefore) FindResults();
  if (stage_ == Stage::kWithin) RETURN_IF_ERROR(CutResults());
  return envelope_.size() > kMaxEnvelopeBytes ? NotAReply() : Status();
}

// Within a string the key's quotes would be escaped, so a match is a key.
void QueryReply::FindResults() {
  constexpr std::string_view kKey = "\"result\"";
  const std::size_t key = envelope_.find(kKey);
  if (key == std::string::npos) return;
  const std::size_t bracket = envelope_.find_first_not_of(": \t\r\n", key + kKey.size());
  if (bracket == std::string::npos || envelope_[bracket] != '[') return;
  unread_ = envelope_.substr(bracket + 1);
  envelope_.resize(bracket + 1);
  stage_ = Stage::kWithin;
}

Status QueryReply::CutResults() {
  using Outcome = kube::ValueScanner::Outcome;
  std::size_t start = 0;
  while (scanned_ < unread_.size()) {
    if (!scanner_.busy()) {
      start = scanned_ = std::min(unread_.find_first_not_of(", \t\r\n", scanned_), unread_.size());
      if (start == unread_.size()) break;
      if (unread_[start] == ']') {
        envelope_ += std::string_view(unread_).substr(start);
        stage_ = Stage::kAfter;
        return {};
      }
      if (unread_[start] != '{') return NotAReply();
    }
    const Outcome outcome = scanner_.Scan(unread_, scanned_);
    if (outcome == Outcome::kTooDeep) return kube::NestedTooDeep();
    if (scanned_ - start > kube::kMaxObjectBytes) return kube::ObjectTooLarge();
    if (outcome != Outcome::kEnded) break;
    RETURN_IF_ERROR(Emit(std::string_view(unread_).substr(start, scanned_ - start)));
    start = scanned_;
  }
  unread_.erase(0, start);
  scanned_ -= start;
  return {};
}

Status QueryReply::Emit(std::string_view text) {
  const char* const end = unread_.data() + unread_.size();
  const bool is_padded = static_cast<std::size_t>(end - text.end()) >= JsonParser::kPadding;
  const Result<Json> result = is_padded ? parser_.ParsePadded(text) : parser_.Parse(text);
  if (!result) return NotAReply();
  series_.name = {};
  series_.labels.clear();
  series_.points.clear();
  (*result)["metric"].ForEachMember([&](std::string_view key, Json value) {
    if (key == "__name__") {
      series_.name = value.StringOrEmpty();
    } else {
      series_.labels.emplace_back(key, value.StringOrEmpty());
    }
  });
  // The time beside a value is the query's, not the sample's.
  series_.value = PointOf((*result)["value"]).value;
  (*result)["values"].ForEachElement([&](Json pair) { series_.points.push_back(PointOf(pair)); });
  sink_(series_);
  return {};
}

Status QueryReply::Finish() {
  if (stage_ == Stage::kWithin) return Fail("the reply is cut short");
  const Json reply = parser_.Parse(envelope_).value_or(Json());
  if (const auto error = reply["error"].AsString()) {
    return Fail("the query failed: {}", Excerpt(*error));
  }
  if (reply["status"].StringOrEmpty() != "success" || !reply["data"].IsObject()) return NotAReply();
  reply["warnings"].ForEachElement([&](Json text) { AddUnique(warnings_, text.StringOrEmpty()); });
  // VictoriaMetrics says it so.
  if (reply["isPartial"].AsBool() == true) warnings_.emplace_back("some stores did not answer");
  return {};
}

}  // namespace xpuview::metrics
