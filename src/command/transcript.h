// What a command has written, on its way from a server to a command line.
#pragma once

#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "base/result.h"

namespace xpuview::command {

inline constexpr std::string_view kTranscriptType = "application/vnd.xpuview.transcript.v1";

// Parameters that only go with it, and say what the terminal is like.
inline constexpr std::string_view kColourParameter = "colour";
inline constexpr std::string_view kLocalZoneParameter = "local-zone";
inline constexpr std::string_view kHomeParameter = "home-namespace";

// A transcript is frames: a word, a space, a length and a newline, and then so many bytes. A reader
// passes over words that it does not know.
namespace frame {
inline constexpr std::string_view kOut = "out";
inline constexpr std::string_view kNote = "note";
inline constexpr std::string_view kSaved = "saved";  // What the output comes to, if put in a file.
inline constexpr std::string_view kExit = "exit";    // The status after `done`, if it is not 0.
// One of these is the last. The two failures have their message.
inline constexpr std::string_view kDone = "done";
inline constexpr std::string_view kFailed = "failed";
inline constexpr std::string_view kUsage = "usage";
}  // namespace frame

void AppendFrame(std::string& transcript, std::string_view word, std::string_view bytes);

// Takes bytes that are split anywhere.
class FrameReader {
 public:
  Status Feed(std::string_view chunk,
              FunctionRef<Status(std::string_view word, std::string_view bytes)> take);

 private:
  std::string pending_;
};

}  // namespace xpuview::command
