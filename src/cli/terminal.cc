#include "cli/terminal.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/display.h"
#include "base/text.h"
#include "net/proxy.h"

namespace xpuview::cli {
namespace {

// Returns 0 or the errno.
int WriteAll(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd waiting{descriptor, POLLOUT};
      poll(&waiting, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

bool IsCapableTerminal(int descriptor) {
  return isatty(descriptor) != 0 && net::ProcessEnvironment("TERM") != "dumb";
}

}  // namespace

bool Terminal::HasColour() {
  return IsCapableTerminal(STDOUT_FILENO) && net::ProcessEnvironment("NO_COLOR").empty();
}

bool Terminal::CanRewrite() { return IsCapableTerminal(STDERR_FILENO); }

std::string_view& Terminal::ProgramName() {
  static std::string_view name = "xpuview";
  return name;
}

std::string Terminal::AsTyped(std::string_view text, char after) {
  const std::string plain = fmt::format("{}xpuview ", after);
  std::string typed;
  for (std::size_t at = text.find(plain); at != std::string_view::npos; at = text.find(plain)) {
    typed += fmt::format("{}{} ", text.substr(0, at + 1), ProgramName());
    text.remove_prefix(at + plain.size());
  }
  return typed.append(text);
}

Status Terminal::Print(std::string_view text) {
  const int error = WriteAll(STDOUT_FILENO, text);
  if (error == 0) return {};
  return FailAs(error == EPIPE ? ErrorKind::kStopped : ErrorKind::kFailed,
                "cannot write the answer: {}", std::strerror(error));
}

void Terminal::Note(std::string_view message) {
  WriteError(fmt::format("xpuview: {}\n", Printable(AsTyped(message, '`'))));
}

void WriteError(std::string_view text) { WriteAll(STDERR_FILENO, text); }

}  // namespace xpuview::cli
