#include "view/history.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "scheme/scheme.h"

namespace xpuview::view {

std::vector<JobCard> CardsOf(const ledger::Attempt& attempt) {
  std::vector<JobCard> cards;
  // It held something, and nothing says what or how much.
  if (attempt.cards.empty() && !attempt.node.empty()) cards.push_back({&attempt, {}});
  for (const ledger::UsedCard& used : attempt.cards) {
    const double share = used.share.value_or(0);
    const bool are_whole = (used.scheme == scheme::kWhole || used.scheme == scheme::kTopology) &&
                           share > 1 && share <= kMostRowsOfPool && share == std::floor(share);
    JobCard card{&attempt, used};
    if (are_whole) card.used.share = 1;
    cards.insert(cards.end(), are_whole ? static_cast<std::size_t>(share) : 1, card);
  }
  return cards;
}

JobHardware HardwareOf(const ledger::JobStatus& job) {
  JobHardware hardware;
  const auto counts = [](const ledger::Attempt& attempt) {
    return !attempt.is_replaced && !attempt.node.empty();
  };
  const bool holds_some = std::any_of(
      job.attempts.begin(), job.attempts.end(),
      [&](const ledger::Attempt& attempt) { return counts(attempt) && !attempt.ended; });
  for (const ledger::Attempt& attempt : job.attempts) {
    // Such as the replicas that a Deployment has shed.
    const bool has_dropped_out = attempt.ended && attempt.state != ledger::State::kCompleted;
    if (!counts(attempt) || (holds_some && has_dropped_out)) continue;
    if (hardware.worker.empty()) hardware.worker = job.namespace_name + '/' + attempt.pod;
    AddUnique(hardware.nodes, attempt.node);
    for (JobCard& card : CardsOf(attempt)) hardware.cards.push_back(std::move(card));
  }
  for (const JobCard& card : hardware.cards) {
    AddUnique(hardware.models, card.used.card.model);
    Accumulate(hardware.share, card.used.share);
  }
  if (std::any_of(hardware.cards.begin(), hardware.cards.end(),
                  [](const JobCard& card) { return card.used.card.model.empty(); })) {
    hardware.models.clear();
  }
  return hardware;
}

ledger::ModelTest TestOf(HardwareFilter filter) {
  if (filter.empty()) return {};
  return [filter = std::move(filter)](std::string_view vendor, std::string_view model) {
    return filter.Admits(vendor, model);
  };
}

}  // namespace xpuview::view
