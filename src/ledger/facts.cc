#include "ledger/facts.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace xpuview::ledger {
namespace {

constexpr std::array<std::string_view, 6> kStateNames = {"IN_QUEUE", "IN_PROGRESS", "COMPLETED",
                                                         "FAILED",   "CANCELLED",   "TIMED_OUT"};

}  // namespace

std::string_view NameOf(State state) { return kStateNames.at(static_cast<std::size_t>(state)); }

std::optional<State> ParseState(std::string_view name) {
  std::string wanted = Lowercase(name);
  std::replace(wanted.begin(), wanted.end(), '-', '_');
  if (wanted == "running") return State::kInProgress;
  for (std::size_t i = 0; i < kStateNames.size(); ++i) {
    if (Lowercase(kStateNames[i]) == wanted) return static_cast<State>(i);
  }
  return std::nullopt;
}

}  // namespace xpuview::ledger
