#include "cli/progress_line.h"

#include "cli/terminal.h"

namespace xpuview::cli {
namespace {

void Show(const state::Progress& progress, const Stop& stop) {
  constexpr Milliseconds kQuiet = 700;
  constexpr Milliseconds kInterval = 200;
  constexpr std::string_view kRubOut = "\r\x1b[K";
  const Milliseconds start = Uptime();
  bool shown = false;
  for (Milliseconds wait = kQuiet; stop.Sleep(wait); wait = kInterval) {
    if (!progress.started) continue;
    WriteError(fmt::format("{}Reading: {:.1f} MB in {} s", kRubOut,
                           static_cast<double>(progress.bytes) / 1e6, (Uptime() - start) / 1000));
    shown = true;
  }
  if (shown) WriteError(kRubOut);
}

}  // namespace

ProgressLine::ProgressLine(const state::Progress& progress) {
  if (Terminal::CanRewrite()) thread_ = std::thread([this, &progress] { Show(progress, stop_); });
}

ProgressLine::~ProgressLine() {
  stop_.Request();
  if (thread_.joinable()) thread_.join();
}

}  // namespace xpuview::cli
