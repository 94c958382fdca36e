#include "fit/losses.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace xpuview::fit {
namespace {

constexpr std::size_t kMostNames = 5;
constexpr std::size_t kMostDetails = 3;

// The nodes of one cause.
struct Tally {
  Loss loss;
  std::vector<std::string> details;
  std::optional<Shortage> nearest;  // To having room.
  std::string_view scheme;          // Of that node.
};

std::string Number(double amount) { return FormatDecimal(std::max(0.0, amount), 2); }

std::string ShareWords(double amount, const Tally& tally) {
  if (tally.scheme == "kai") return FormatDecimal(std::max(0.0, amount), 3) + " of a card";
  if (tally.scheme == "koordinator") return Number(amount) + '%';
  if (tally.loss.cause == Cause::kShareCores) return Number(amount);
  return Number(amount) + (tally.scheme == "gpushare" ? " aliyun.com/gpu-mem" : " MiB");
}

class Teller {
 public:
  Teller(const Ground& ground, std::size_t shape) : ground_(ground), shape_(ground.shapes[shape]) {}

  std::string Tell(const Tally& tally) const {
    const Loss& loss = tally.loss;
    if (loss.nodes == 0) {
      return fmt::format("{} {} some of the pods, and then {}.", Plural(loss.limited, "node"),
                         loss.limited == 1 ? "takes" : "take", LackOf(tally));
    }
    std::string text = IsLasting(loss.cause)
                           ? Barred(tally)
                           : fmt::format("On {}, {}{}.", Plural(loss.nodes, "node"), LackOf(tally),
                                         AmountsOf(tally));
    if (loss.limited > 0) {
      text += fmt::format(" {} more {} only some of the pods.", loss.limited,
                          loss.limited == 1 ? "takes" : "take");
    }
    if (loss.with_room > 0) {
      text += loss.nodes == 1 ? " It has room otherwise."
                              : fmt::format(" {} of them {} room otherwise.", loss.with_room,
                                            loss.with_room == 1 ? "has" : "have");
    }
    return text;
  }

 private:
  std::string Barred(const Tally& tally) const {
    const bool is_one = tally.loss.nodes == 1;
    const std::string nodes = Plural(tally.loss.nodes, "node");
    const std::string details = Join(tally.details, ", ");
    const char* are = is_one ? "is" : "are";
    const char* have = is_one ? "has" : "have";
    const char* do_not = is_one ? "does not" : "do not";
    switch (tally.loss.cause) {
      case Cause::kResource:
        return fmt::format("{} {} offer {}.", nodes, do_not, Join(tally.details, " or "));
      case Cause::kModel:
        return fmt::format("{} {} another model{}{}.", nodes, have, details.empty() ? "" : ": ",
                           details);
      case Cause::kGroup:
        return fmt::format("{} {} outside the group {}.", nodes, are,
                           Join(ground_.question.groups, " or "));
      case Cause::kSelector:
        return fmt::format("{} {} match {}.", nodes, do_not, WordsOfChoice(shape_));
      case Cause::kVolume:
        return fmt::format("{} cannot reach its volume {}.", nodes, details);
      case Cause::kNotReady:
        return fmt::format("{} {} not ready.", nodes, are);
      case Cause::kCordoned:
        return fmt::format("{} {} cordoned.", nodes, are);
      case Cause::kTaint:
        return fmt::format("{} {} a taint that it does not tolerate: {}.", nodes, have, details);
      case Cause::kShareRule:
        return fmt::format("On {}, {}.", nodes, Join(tally.details, "; "));
      default:
        return fmt::format("{} {} too few cards for one pod, or too small ones, even when empty.",
                           nodes, have);
    }
  }

  std::string LackOf(const Tally& tally) const {
    const bool has_cards = scheme::IsAcceleratorPod(shape_.pod, ground_.cluster.facts());
    const std::string but = has_cards ? "cards are free but " : "";
    switch (tally.loss.cause) {
      case Cause::kUnhealthy:
        return "the cards that would make room are unhealthy or cordoned";
      case Cause::kCards:
        return "too few cards are free";
      case Cause::kShareSlots:
        return "the shared cards have too few slots left";
      case Cause::kShareMemory:
        return "the shared cards have too little memory left";
      case Cause::kShareCores:
        return "the shared cards have too few cores left";
      case Cause::kCpu:
        return but + "CPU is short";
      case Cause::kMemory:
        return but + "memory is short";
      case Cause::kOtherResource:
        return fmt::format("{}{} is short", but, Join(tally.details, " or "));
      case Cause::kPodSlots:
        return but + "no pod slot is left";
      case Cause::kHostPort:
        return fmt::format("its host port {} is taken", Ports());
      default:
        return "anti-affinity leaves no place";
    }
  }

  std::string Ports() const {
    std::vector<std::string> ports;
    for (const HostPort& port : shape_.pod.scheduling->ports) {
      AddUnique(ports, std::to_string(port.port));
    }
    return Excerpt(Join(ports, " or "));
  }

  std::string AmountsOf(const Tally& tally) const {
    if (!tally.nearest) return {};
    const Shortage& nearest = *tally.nearest;
    const Cause cause = tally.loss.cause;
    if (cause == Cause::kShareMemory || cause == Cause::kShareCores) {
      if (nearest.needed <= nearest.free) return {};
      return fmt::format(
          ": a pod needs {}{}, and the most on {} card is {}", ShareWords(nearest.needed, tally),
          nearest.needed_cards > 1 ? fmt::format(" on each of {}", nearest.needed_cards) : "",
          nearest.free_cards > 0 ? "another" : "a", ShareWords(nearest.free, tally));
    }
    const std::string_view most = tally.loss.nodes == 1 ? "it has" : "the most on one is";
    if (!nearest.resource) {
      if (cause != Cause::kCards) return {};
      return fmt::format(": a pod needs {}, and {} {}", nearest.needed_cards, most,
                         nearest.free_cards);
    }
    const Measures& measures = ground_.measures;
    const std::size_t resource = *nearest.resource;
    if (resource == 0) return {};
    return fmt::format(": a pod needs {}={}, and {} {}", measures.names[resource],
                       measures.Spelt(nearest.needed, resource), most,
                       measures.Spelt(nearest.free, resource));
  }

  const Ground& ground_;
  const PodNeeds& shape_;
};

// The free cards that no pod can have, on nodes that are otherwise open.
struct Scatter {
  double cards = 0;
  double most = 0;
  double needed = 0;
  std::size_t nodes = 0;

  void Add(const Shortage& shortage) {
    const bool is_of_count = shortage.cause == Cause::kCards || shortage.cause == Cause::kUnhealthy;
    if (!is_of_count || shortage.free_cards == 0) return;
    cards += shortage.free_cards;
    most = std::max(most, shortage.free_cards);
    needed = std::max(needed, shortage.needed_cards);
    ++nodes;
  }
};

class Counter {
 public:
  Counter(Board& board, std::size_t shape) : board_(board), shape_(shape) {}

  void Count(std::size_t site) {
    const Site& facts = board_.ground().sites[site];
    const Terms& terms = facts.terms[shape_];
    if (terms.bars != 0) {
      Tally& tally = Lose(terms.FirstBar(), facts, terms.detail);
      const bool is_alone = (terms.bars & (terms.bars - 1)) == 0;
      if (!is_alone || terms.FirstBar() <= Cause::kModel || terms.FirstBar() == Cause::kShareRule) {
        return;
      }
      if (terms.FirstBar() == Cause::kTooSmall) return scatter.Add(board_.ShortageOn(site, shape_));
      tally.loss.with_room += board_.RoomUnbarred(site, shape_, 1) > 0 ? 1 : 0;
      return;
    }
    const std::int64_t room = board_.RoomFor(site, shape_);
    if (room >= kMostPods) return;
    const std::size_t mark = board_.Mark();
    if (room > 0) board_.Place(site, shape_, room);
    const Shortage shortage = board_.ShortageOn(site, shape_);
    board_.Undo(mark);
    scatter.Add(shortage);
    const std::string_view name =
        shortage.resource ? board_.ground().measures.names[*shortage.resource] : std::string_view();
    if (room > 0) {
      Tally& tally = tallies[shortage.cause];
      ++tally.loss.limited;
      if (tally.details.size() < kMostDetails) AddUnique(tally.details, name);
      return;
    }
    Tally& tally = Lose(shortage.cause, facts, name);
    const auto nearness = [](const Shortage& one) {
      return std::pair(one.free_cards, one.needed > 0 ? one.free / one.needed : 0);
    };
    if (!tally.nearest || nearness(shortage) > nearness(*tally.nearest)) {
      tally.nearest = shortage;
      tally.scheme = terms.scheme;
    }
  }

  std::map<Cause, Tally, std::greater<>> tallies;  // Those that are nearest to fitting first.
  Scatter scatter;

 private:
  Tally& Lose(Cause cause, const Site& site, std::string_view detail) {
    Tally& tally = tallies[cause];
    ++tally.loss.nodes;
    if (tally.loss.names.size() < kMostNames) tally.loss.names.emplace_back(site.index->name);
    if (tally.details.size() < kMostDetails) AddUnique(tally.details, detail);
    return tally;
  }

  Board& board_;
  const std::size_t shape_;
};

std::optional<Absence> AbsenceIn(const Counter& counter, const Ground& ground, std::size_t shape) {
  const Cause latest = counter.tallies.begin()->first;
  if (latest == Cause::kResource) {
    // Of several resources, the one that the fewest nodes offer.
    std::map<std::string, std::size_t> lacking;
    for (const Site& site : ground.sites) ++lacking[site.terms[shape].detail];
    const PodNeeds& needs = ground.shapes[shape];
    std::string name = std::ranges::max_element(lacking, {}, [&](const auto& entry) {
                         const bool is_offered =
                             std::ranges::any_of(ground.sites, [&](const Site& site) {
                               return site.node().capacity.Has(entry.first);
                             });
                         return std::pair(!is_offered, needs.pod.requests.Has(entry.first));
                       })->first;
    return AbsenceOfResource(name, ground);
  }
  if (latest == Cause::kModel) return AbsenceOfModel(ground.shapes[shape], ground);
  return AbsenceOfLabels(ground.shapes[shape], ground);
}

}  // namespace

std::string_view CodeOf(Cause cause) {
  constexpr auto kCodes = std::to_array<std::string_view>(
      {"resource",    "model",        "group",        "selector",  "volume",    "not-ready",
       "cordoned",    "taint",        "share-rule",   "too-small", "unhealthy", "cards",
       "share-slots", "share-memory", "share-cores",  "cpu",       "memory",    "other-resource",
       "pod-slots",   "host-port",    "anti-affinity"});
  static_assert(kCodes.size() == static_cast<std::size_t>(Cause::kAntiAffinity) + 1);
  return kCodes[static_cast<std::size_t>(cause)];
}

void AddLosses(Board& board, std::size_t shape, std::int64_t room, Answer& answer) {
  const Ground& ground = board.ground();
  const PodNeeds& needs = ground.shapes[shape];
  Counter counter(board, shape);
  for (std::size_t site = 0; site < board.size(); ++site) counter.Count(site);
  if (counter.tallies.empty()) return;

  std::vector<Finding> findings;
  const std::optional<Absence> absence =
      room == 0 ? AbsenceIn(counter, ground, shape) : std::nullopt;
  const Scatter& scatter = counter.scatter;
  if (absence) {
    findings.push_back({CodeOf(absence->cause), absence->message, needs.role});
    if (!absence->slip.empty()) {
      answer.warnings.push_back({"misspelt", "scheduling", "", absence->slip});
    }
  } else if (scatter.nodes > 1 &&
             scatter.cards >= scatter.needed * static_cast<double>(needs.count - room)) {
    findings.push_back(
        {code::kScattered,
         fmt::format(
             "Enough cards are free, but they are scattered: {} {}on {}, with at most {} on "
             "one, where a pod needs {}.",
             scatter.cards, room > 0 ? "more " : "", Plural(scatter.nodes, "node"), scatter.most,
             scatter.needed),
         needs.role});
  }
  const Teller teller(ground, shape);
  for (auto& [cause, tally] : counter.tallies) {
    tally.loss.role = needs.role;
    tally.loss.cause = cause;
    tally.loss.detail = teller.Tell(tally);
    answer.losses.push_back(tally.loss);
    // Most clusters have nodes without cards, which tells nothing.
    if (!absence && cause != Cause::kResource) {
      findings.push_back({CodeOf(cause), tally.loss.detail, needs.role});
    }
  }
  if (room < needs.count) std::ranges::move(findings, std::back_inserter(answer.findings));
}

}  // namespace xpuview::fit
