#include "fit/cautions.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "view/faults.h"
#include "view/holds.h"

namespace xpuview::fit {
namespace {

using Sites = std::span<const std::size_t>;

// Unless it is known to be on a card that is out of service or full.
bool MayBeHandedOut(const Fault& fault, const Site& site, const state::Cluster& cluster) {
  std::vector<Warning> told_already;
  const view::NodeRow row =
      view::RowOfNode(*site.index, cluster, told_already, /*with_usage=*/true);
  return std::ranges::any_of(
      view::SuspectsOf(fault, row, cluster), [&](const view::Suspect& suspect) {
        if (suspect.card == nullptr) return true;
        double held = 0;
        for (const Holding& holding : row.pools[suspect.pool].holdings) {
          if (!holding.card.empty() && holding.card == suspect.card->id) {
            held += holding.share.value_or(0);
          }
        }
        return suspect.card->healthy != false && !suspect.card->cordoned && held < 1 - kShareNoise;
      });
}

void WarnOfFaults(const Board& board, Remarks& remarks) {
  const Ground& ground = board.ground();
  const auto has_room_on_cards = [&](std::size_t site) {
    for (std::size_t shape = 0; shape < ground.shapes.size(); ++shape) {
      if (board.HasRoom(site, shape) &&
          scheme::IsAcceleratorPod(ground.shapes[shape].pod, ground.cluster.facts())) {
        return true;
      }
    }
    return false;
  };
  std::vector<std::string> names;
  for (const view::FaultRow& row : view::OpenFaultRows(ground.cluster, {})) {
    const std::optional<std::size_t> site = ground.SiteOf(row.fault.node);
    if (site && has_room_on_cards(*site) &&
        MayBeHandedOut(row.fault, ground.sites[*site], ground.cluster)) {
      AddUnique(names, row.fault.node);
    }
  }
  if (names.empty()) return;
  remarks.warnings.push_back(
      {"faulty-card", "faults", names.size() == 1 ? names[0] : "",
       fmt::format(
           "this counts a card with an open fault, of which the scheduler knows nothing, on "
           "{}: {}. `xpuview faults --open` has more",
           Plural(names.size(), "node"), Excerpt(Join(names, ", ")))});
}

void WarnOfReplicas(const Board& board, Sites sites, Remarks& remarks) {
  const Ground& ground = board.ground();
  for (std::size_t shape = 0; shape < ground.shapes.size(); ++shape) {
    const auto is_sliced = [&](std::size_t site) {
      const Terms& terms = ground.sites[site].terms[shape];
      return terms.scheme == "replicas" && terms.bars == 0;
    };
    if (std::ranges::none_of(sites, is_sliced)) continue;
    remarks.Warn("replicas",
                 "this counts nodes that share their cards by time-slicing or MPS. A unit there is "
                 "no card of its own, and the device plugin may refuse a container more than one");
  }
}

// The most pods of one shape whose room one pod of another can take.
double LossTo(const Measures& measures, std::size_t shape, std::size_t other) {
  double loss = 1;
  for (std::size_t i = 0; i < measures.names.size(); ++i) {
    const double own = measures.needs[shape][i];
    if (own > 0) loss = std::max(loss, std::ceil(measures.needs[other][i] / own));
  }
  return loss;
}

// The scheduler takes one pod at a time, and does not look ahead.
void WarnIfTight(const Board& board, Sites sites, const Answer& answer, Remarks& remarks) {
  const Ground& ground = board.ground();
  for (std::size_t shape = 0; shape < ground.shapes.size(); ++shape) {
    if (!answer.roles[shape].room) continue;
    auto spare =
        static_cast<double>(answer.roles[shape].room.value_or(0) - ground.shapes[shape].count);
    for (std::size_t other = 0; other < ground.shapes.size(); ++other) {
      const auto is_common = [&](std::size_t site) {
        return board.HasRoom(site, shape) && board.HasRoom(site, other);
      };
      if (other == shape || std::ranges::none_of(sites, is_common)) continue;
      const bool are_alike = ground.measures.needs[shape] == ground.measures.needs[other] &&
                             ground.shapes[shape].pod.nodes == ground.shapes[other].pod.nodes;
      if (are_alike) continue;
      spare -=
          static_cast<double>(ground.shapes[other].count) * LossTo(ground.measures, shape, other);
    }
    if (spare >= 0) continue;
    return remarks.Warn("tight",
                        "the pods fit as shown, but with little to spare. A scheduler that takes "
                        "one at a time may put one where another needed the room");
  }
}

}  // namespace

void AddCautions(const Board& board, Sites sites, const Answer& answer, Remarks& remarks) {
  if (!sites.empty()) WarnOfFaults(board, remarks);
  std::vector<std::size_t> counted(sites.begin(), sites.end());
  for (const Blocker& blocker : answer.blockers) {
    for (const std::string& node : blocker.nodes) {
      counted.push_back(board.ground().SiteOf(node).value_or(0));
    }
  }
  WarnOfReplicas(board, counted, remarks);
  if (answer.fits == true) WarnIfTight(board, sites, answer, remarks);
}

}  // namespace xpuview::fit
