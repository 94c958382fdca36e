#include "kube/file/joined_text.h"

#include <algorithm>

#include "base/text.h"
#include "kube/decode/stream.h"

namespace xpuview::kube {
namespace {

class JointFilter final : public ByteSource {
 public:
  explicit JointFilter(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

 private:
  Result<std::string_view> Read() override {
    output_.clear();
    while (output_.empty()) {
      ASSIGN_OR_RETURN(const std::string_view chunk, source_->Next());
      pending_ += chunk;
      std::string_view rest = pending_;
      while (!rest.empty() && TakeLine(rest, /*ended=*/chunk.empty())) {
      }
      pending_.erase(0, pending_.size() - rest.size());
      if (!chunk.empty()) continue;
      if (in_log_) return Fail("the input is cut short within a container's log");
      break;
    }
    return output_;
  }

  // Takes a line, or what there is of one. Returns false if it needs more input first.
  bool TakeLine(std::string_view& text, bool ended) {
    const std::size_t newline = text.find('\n');
    const bool whole = newline != std::string_view::npos;
    std::string_view line = text.substr(0, whole ? newline + 1 : newline);
    if (in_log_) {
      if (Contains(line, kLogEnd)) log_ends_ = true;
      // What is kept could be the start of the closing words.
      const std::size_t kept = whole || ended ? 0 : std::min(line.size(), kLogEnd.size());
      text.remove_prefix(line.size() - kept);
      if (whole) output_ += '\n';
      if (whole || ended) in_log_ = !std::exchange(log_ends_, false);
      return whole;
    }
    if (at_line_start_ && !whole && !ended && line.size() < kLogStart.size()) return false;
    in_log_ = at_line_start_ && line.starts_with(kLogStart);
    if (in_log_) return true;
    text.remove_prefix(line.size());
    if (at_line_start_) ConsumePrefix(line, kByteOrderMark);
    output_ += line;
    at_line_start_ = whole;
    return true;
  }

  std::unique_ptr<ByteSource> source_;
  std::string pending_;
  std::string output_;
  bool at_line_start_ = true;
  bool in_log_ = false;
  bool log_ends_ = false;  // With this line.
};

}  // namespace

std::unique_ptr<ByteSource> WithoutJoints(std::unique_ptr<ByteSource> source) {
  return std::make_unique<JointFilter>(std::move(source));
}

}  // namespace xpuview::kube
