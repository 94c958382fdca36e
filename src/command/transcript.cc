#include "command/transcript.h"

#include "base/text.h"

namespace xpuview::command {

void AppendFrame(std::string& transcript, std::string_view word, std::string_view bytes) {
  transcript.append(fmt::format("{} {}\n", word, bytes.size())).append(bytes);
}

Status FrameReader::Feed(std::string_view chunk,
                         FunctionRef<Status(std::string_view, std::string_view)> take) {
  constexpr std::size_t kLongestHead = 64;
  constexpr std::int64_t kLargestFrame = std::int64_t{1} << 32;
  pending_ += chunk;
  std::string_view rest = pending_;
  while (true) {
    const std::size_t end = rest.substr(0, kLongestHead).find('\n');
    if (end == std::string_view::npos && rest.size() < kLongestHead) break;
    const std::vector<std::string_view> head =
        Split(rest.substr(0, std::min(end, kLongestHead)), ' ');
    const std::int64_t size = head.size() == 2 ? ParseInt(head[1]).value_or(-1) : -1;
    if (end == std::string_view::npos || size < 0 || size > kLargestFrame) {
      return Fail("its reply is garbled");
    }
    if (rest.size() - end - 1 < static_cast<std::size_t>(size)) break;
    RETURN_IF_ERROR(take(head[0], rest.substr(end + 1, size)));
    rest.remove_prefix(end + 1 + size);
  }
  pending_.erase(0, pending_.size() - rest.size());
  return {};
}

}  // namespace xpuview::command
