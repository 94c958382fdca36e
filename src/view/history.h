// What the ledger's records come to.
#pragma once

#include <string>
#include <vector>

#include "ledger/answers.h"
#include "view/card_state.h"

namespace xpuview::view {

// One card, or a part of an unknown number of them, and the attempt that had it.
struct JobCard {
  const ledger::Attempt* attempt = nullptr;
  ledger::UsedCard used;
};

// Whole cards that have no names are listed one by one too.
std::vector<JobCard> CardsOf(const ledger::Attempt& attempt);

// What a job runs or last ran on: that of the attempts which no later one has replaced.
struct JobHardware {
  std::vector<JobCard> cards;
  std::vector<std::string> models;  // Empty unless all are known.
  std::vector<std::string> nodes;
  std::optional<double> share = 0;
  std::string worker;  // namespace/pod of the first of them that had a node.
};
JobHardware HardwareOf(const ledger::JobStatus& job);

ledger::ModelTest TestOf(HardwareFilter filter);

}  // namespace xpuview::view
