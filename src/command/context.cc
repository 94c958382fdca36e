#include "command/context.h"

#include <algorithm>
#include <map>
#include <utility>

namespace xpuview::command {

void Context::Warn(const std::vector<Warning>& warnings) {
  constexpr std::size_t kMostOfACode = 5;
  std::set<std::string> current;
  std::map<std::string, std::size_t> counts;
  for (const Warning& warning : warnings) {
    // The words of a stale warning change with each try.
    const std::string key = warning.code == "stale" ? warning.source : warning.message;
    if (!current.insert(key).second || standing_.contains(key)) continue;
    if (++counts[warning.code] <= kMostOfACode) Note("warning: " + warning.message);
  }
  for (const auto& [code, count] : counts) {
    if (count <= kMostOfACode) continue;
    Note(fmt::format("warning: and {} more of the kind '{}'. A list in JSON has them all",
                     count - kMostOfACode, code));
  }
  standing_ = std::move(current);
  if (std::exchange(stale_, IsStale(warnings)) && !stale_) Note("the answer is current again");
}

void History::NoteGapsOf(const Provenance& provenance) {
  lacks_pods = provenance.Of(Kind::kPod) != Coverage::kAll;
  for (const Warning& warning : provenance.warnings) {
    if (warning.code == "demo" || warning.source == "pods" || warning.source == "nodes") {
      warnings.push_back(warning);
    }
  }
}

bool IsStale(const std::vector<Warning>& warnings) {
  return std::any_of(warnings.begin(), warnings.end(),
                     [](const Warning& warning) { return warning.code == "stale"; });
}

}  // namespace xpuview::command
