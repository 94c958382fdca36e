// How a job's state follows from its pods' and from what its controller says.
#pragma once

#include "ledger/rows.h"

namespace xpuview::ledger {

void CountIn(Tally& tally, const PodRow& pod);
// Only for a pod that has not ended, and that is about to be counted in again.
void CountOut(Tally& tally, const PodRow& pod);

struct Verdict {
  State state = State::kInQueue;
  std::string reason;
  std::optional<Time> ended;  // Set for every final state.
  bool is_estimate = false;
};
Verdict Judge(const Tally& tally, const Said& said);

// A sum that is unknown once any part is.
inline void AddKnown(std::optional<double>& sum, std::optional<double> part) {
  sum = sum && part ? std::optional(*sum + *part) : std::nullopt;
}

}  // namespace xpuview::ledger
