#include "metrics/exposition.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.h"

namespace xpuview::metrics {
namespace {

constexpr std::size_t kMostLabels = 1000;

// Reads one line from left to right. Each Take returns what is wrong, or nothing.
class LineReader {
 public:
  using Flaw = std::string_view;

  LineReader(std::string_view line, std::string& unescaped) : rest_(line), unescaped_(unescaped) {
    unescaped_.clear();
    // So that it never moves under the views into it.
    unescaped_.reserve(line.size());
  }

  Flaw TakeSample(Series& series) {
    series.labels.clear();
    series.time.reset();
    series.name = TakeName();
    if (Skip('{')) {
      if (const Flaw flaw = TakeLabels(series); !flaw.empty()) return flaw;
    }
    if (series.name.empty() || IsDigit(series.name[0])) return "it does not start with a name";
    const std::optional<double> value = ParseSampleValue(TakeWord());
    if (!value) return "its value is not a number";
    series.value = *value;
    return TakeTime(series);
  }

 private:
  void SkipBlanks() {
    while (!rest_.empty() && IsSpace(rest_[0])) rest_.remove_prefix(1);
  }

  bool Skip(char mark) {
    SkipBlanks();
    return ConsumePrefix(rest_, std::string_view(&mark, 1));
  }

  template <typename Admits>
  std::string_view TakeWhile(const Admits& admits) {
    SkipBlanks();
    const std::string_view taken =
        rest_.substr(0, std::find_if_not(rest_.begin(), rest_.end(), admits) - rest_.begin());
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view TakeName() {
    return TakeWhile([](char c) { return IsLetter(c) || IsDigit(c) || c == '_' || c == ':'; });
  }
  std::string_view TakeWord() {
    return TakeWhile([](char c) { return !IsSpace(c); });
  }

  // After its opening quote.
  std::optional<std::string_view> TakeQuoted() {
    if (const std::size_t end = rest_.find('"');
        end != std::string_view::npos && !Contains(rest_.substr(0, end), "\\")) {
      const std::string_view text = rest_.substr(0, end);
      rest_.remove_prefix(end + 1);
      return text;
    }
    const std::size_t start = unescaped_.size();
    for (std::size_t i = 0; i < rest_.size(); ++i) {
      char c = rest_[i];
      if (c == '"') {
        rest_.remove_prefix(i + 1);
        return std::string_view(unescaped_).substr(start);
      }
      if (c == '\\' && i + 1 < rest_.size() && Contains("\\\"n", rest_.substr(i + 1, 1))) {
        c = rest_[++i] == 'n' ? '\n' : rest_[i];
      }
      unescaped_ += c;
    }
    return std::nullopt;
  }

  Flaw TakeLabels(Series& series) {
    while (!Skip('}')) {
      if (series.labels.size() == kMostLabels) return "it has over 1,000 labels";
      const bool is_quoted = Skip('"');
      const std::string_view key = is_quoted ? TakeQuoted().value_or("") : TakeName();
      if (key.empty()) return "a label has no name, or the braces are not closed";
      if (Skip('=')) {
        const std::optional<std::string_view> value = Skip('"') ? TakeQuoted() : std::nullopt;
        if (!value) return "a label's value is not between quotes";
        if (!series.Label(key).empty()) return "a label is given twice";
        series.labels.emplace_back(key, *value);
      } else if (is_quoted && series.name.empty()) {
        series.name = key;
      } else {
        return "a label has no value";
      }
      if (!Skip(',') && !rest_.starts_with('}')) return "the braces are not closed";
    }
    return {};
  }

  // An exemplar may follow it, after a `#`.
  Flaw TakeTime(Series& series) {
    const std::string_view word = TakeWord();
    if (word.empty() || word.starts_with('#')) return {};
    const std::optional<double> stamp = ParseDouble(word);
    if (!stamp) return "its time is not a number";
    // OpenMetrics counts seconds, and Prometheus milliseconds. This many are 5138 or 1973.
    constexpr double kMostSeconds = 1e11;
    const double seconds = std::abs(*stamp) < kMostSeconds ? *stamp : *stamp / 1000;
    series.time = static_cast<Time>(std::clamp<double>(seconds, kEarliestTime, kLatestTime));
    const std::string_view more = TakeWord();
    return more.empty() || more.starts_with('#') ? "" : "more follows its time";
  }

  std::string_view rest_;
  std::string& unescaped_;
};

}  // namespace

std::optional<double> ParseSampleValue(std::string_view text) {
  if (const std::optional<std::int64_t> whole = ParseInt(text)) return static_cast<double>(*whole);
  if (const std::optional<double> number = ParseDouble(text)) return number;
  const std::string lower = Lowercase(text);
  std::string_view word = lower;
  const double sign = ConsumePrefix(word, "-") ? -1 : 1;
  if (sign > 0) ConsumePrefix(word, "+");
  if (word == "nan") return std::numeric_limits<double>::quiet_NaN();
  if (word == "inf" || word == "infinity") return sign * std::numeric_limits<double>::infinity();
  return std::nullopt;
}

Status ExpositionParser::Feed(std::string_view chunk) {
  while (!chunk.empty()) {
    // Some editors end a line with a carriage return alone.
    const std::size_t feed = chunk.find('\n');
    const std::size_t end = std::min(feed, chunk.substr(0, feed).find('\r'));
    const std::string_view piece = chunk.substr(0, end);
    if (unended_.size() + piece.size() > kMaxLineBytes) {
      return Fail("line {} is longer than the limit of {} MiB", lines_ + 1, kMaxLineBytes >> 20);
    }
    if (end == std::string_view::npos) {
      unended_ += piece;
      break;
    }
    Line(unended_.empty() ? piece : std::string_view(unended_.append(piece)));
    unended_.clear();
    lines_ += end == feed ? 1 : 0;
    chunk.remove_prefix(end + 1);
  }
  return {};
}

Status ExpositionParser::Finish() {
  Line(std::exchange(unended_, {}));
  if (samples_ > 0 || bad_lines_ == 0) return {};
  return Fail("it is not in Prometheus's text format: {}", first_flaw_);
}

std::string ExpositionParser::Flaws() const {
  if (bad_lines_ == 0) return {};
  return fmt::format("left out {} that cannot be read, such as {}", Plural(bad_lines_, "line"),
                     first_flaw_);
}

void ExpositionParser::Line(std::string_view line) {
  // Files that were joined each bring their own.
  ConsumePrefix(line, kube::kByteOrderMark);
  line = Trim(line);
  if (line.empty() || line.starts_with('#')) return;
  const std::string_view flaw = LineReader(line, unescaped_).TakeSample(series_);
  if (flaw.empty()) {
    ++samples_;
    sink_(series_);
  } else if (++bad_lines_ == 1) {
    first_flaw_ = fmt::format("line {}: {}", lines_ + 1, flaw);
  }
}

}  // namespace xpuview::metrics
