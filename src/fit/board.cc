#include "fit/board.h"

#include <algorithm>
#include <cmath>

namespace xpuview::fit {
namespace {

bool AnyClash(const Pod& a, const Pod& b) {
  return std::ranges::any_of(a.scheduling->ports, [&](const HostPort& port) {
    return std::ranges::any_of(b.scheduling->ports,
                               [&](const HostPort& other) { return port.ClashesWith(other); });
  });
}

// At best the cards that are spoilt are the fullest, and at worst the emptiest.
void Spoil(const Site::Unnamed& unnamed, Board::Outlook outlook, std::vector<CardRoom>& cards) {
  const bool is_worst = outlook == Board::Outlook::kWorst;
  std::vector<CardRoom*> order;
  for (CardRoom& card : cards) {
    if (card.pool == unnamed.pool && !card.is_out) order.push_back(&card);
  }
  std::ranges::stable_sort(order, {}, [&](const CardRoom* card) {
    return is_worst ? card->Fullness() : -card->Fullness();
  });
  std::int64_t unhealthy = unnamed.unhealthy;
  std::int64_t held = is_worst ? unnamed.held : 0;
  for (CardRoom* card : order) {
    if (card->may_be_out && unhealthy > 0) {
      card->is_out = true;
      --unhealthy;
    } else if (held > 0) {
      card->used.Add(card->size, 1);
      --held;
    }
  }
}

}  // namespace

Ground::Ground(const Question& asked, std::vector<PodNeeds> needs, const state::Cluster& of_cluster,
               Repulsion::Sight seen)
    : question(asked),
      cluster(of_cluster),
      shapes(std::move(needs)),
      measures(shapes, cluster.facts()),
      sight(std::move(seen)),
      maker(question, shapes, measures, cluster) {
  sites.reserve(cluster.nodes().size());
  warnings = view::VisitNodes(cluster, {}, [&](const view::NodeRow& row) {
    if (row.node != nullptr) sites.push_back(maker.Make(row));
  });
}

std::optional<std::size_t> Ground::SiteOf(std::string_view node) const {
  const auto found =
      std::ranges::lower_bound(sites, node, {}, [](const Site& site) { return site.index->name; });
  if (found == sites.end() || found->index->name != node) return std::nullopt;
  return found - sites.begin();
}

Board::Board(Ground& ground)
    : ground_(&ground),
      has_ports_(std::ranges::any_of(
          ground.shapes,
          [](const PodNeeds& shape) { return !shape.pod.scheduling->ports.empty(); })),
      repulsion_(ground.shapes, ground.sites, ground.sight) {
  const bool has_all_pods = IsListed(Kind::kPod, ground.cluster);
  states_.reserve(ground.sites.size());
  for (Site& site : ground.sites) {
    const std::size_t number = states_.size();
    states_.push_back({site.allocatable, site.cards});
    std::string_view doubt = has_all_pods ? "" : "its pods were not all read";
    for (const Pod* pod : site.index->pods) {
      if (!ground.Counts(*pod)) continue;
      Add(number, *pod, 1);
      if (pod->meta.unreadable || !AmountsOf(*pod).is_sound) doubt = "a pod on it cannot be read";
    }
    // A claim may hold a card for a pod that is not bound yet, or for none.
    for (const Site::Part& part : site.parts) {
      if (part.pod == nullptr || std::ranges::count(site.index->pods, part.pod) == 0) {
        states_.back().cards[part.card].used.Add(part.load, 1);
      }
    }
    for (Terms& terms : site.terms) {
      for (const CardClaim& claim : terms.claims) {
        if (terms.bars != 0 || !DependsOnOrder(states_.back().cards, claim)) continue;
        terms.doubt = "it depends on which card the scheduler gives each container";
      }
      if (!doubt.empty()) terms.doubt = doubt;
      has_doubts_ |= terms.bars == 0 && (!terms.doubt.empty() || !site.unnamed.empty());
    }
  }
  AddNominees();
}

// The scheduler keeps a node's room for a pod that has preempted others there, against all that do
// not outrank it.
void Board::AddNominees() {
  const std::int64_t priority = ground_->shapes.front().pod.scheduling->priority.value_or(0);
  for (const Pod* pod : ground_->cluster.pods()) {
    if (pod->scheduling.IsDefault() || pod->scheduling->nominated_node.empty() ||
        pod->scheduling->priority.value_or(0) < priority || !ground_->Counts(*pod) ||
        !scheme::NodeOf(*pod).empty()) {
      continue;
    }
    if (const auto site = ground_->SiteOf(pod->scheduling->nominated_node)) Add(*site, *pod, 1);
  }
}

void Board::Assume(Outlook outlook) {
  outlook_ = outlook;
  for (std::size_t site = 0; site < size(); ++site) {
    for (const Site::Unnamed& unnamed : ground_->sites[site].unnamed) {
      Spoil(unnamed, outlook, states_[site].cards);
    }
  }
}

const Board::Known& Board::AmountsOf(const Pod& pod) const {
  const Resources::Entry* requests = pod.requests.begin();
  Known& known = known_[std::hash<const void*>()(requests) % known_.size()];
  if (known.requests == requests && !known.amounts.empty()) return known;
  const Measures& measures = ground_->measures;
  known.requests = requests;
  known.is_sound = true;
  known.amounts.assign(measures.names.size(), 0);
  known.amounts[0] = 1;
  for (std::size_t i = 1; i < measures.names.size(); ++i) {
    const Quantity* quantity = pod.requests.Find(measures.names[i]);
    if (quantity == nullptr) continue;
    known.amounts[i] = measures.AmountOf(*quantity, i).value_or(0);
    known.is_sound &= quantity->known();
  }
  return known;
}

void Board::AddConflicts(std::size_t site, const Pod& pod, int count) {
  if (repulsion_.MayConcern(pod)) repulsion_.Add(site, pod, count);
  if (!has_ports_ || pod.scheduling->ports.empty()) return;
  std::vector<int>& clashes = states_[site].clashes;
  clashes.resize(ground_->shapes.size());
  for (std::size_t shape = 0; shape < clashes.size(); ++shape) {
    if (AnyClash(pod, ground_->shapes[shape].pod)) clashes[shape] += count;
  }
}

void Board::Add(std::size_t site, const Pod& pod, int sign) {
  State& state = states_[site];
  const std::vector<double>& amounts = AmountsOf(pod).amounts;
  for (std::size_t i = 0; i < amounts.size(); ++i) state.free[i] -= sign * amounts[i];
  for (const Site::Part& part : ground_->sites[site].parts) {
    if (part.pod == &pod) state.cards[part.card].used.Add(part.load, sign);
  }
  for (const Site::Charge& charge : ground_->sites[site].charges) {
    if (charge.pod == &pod) state.free[charge.resource] -= sign * charge.amount;
  }
  AddConflicts(site, pod, sign);
}

std::int64_t Board::RoomUnbarred(std::size_t site, std::size_t shape, std::int64_t limit) const {
  const Terms& terms = ground_->sites[site].terms[shape];
  const State& state = states_[site];
  const std::vector<double>& needs = ground_->measures.needs[shape];
  auto most = static_cast<double>(limit);
  for (std::size_t i = 0; i < needs.size(); ++i) {
    if ((terms.counted >> i & 1U) == 0) continue;
    if (state.free[i] < needs[i]) return 0;
    most = std::min(most, state.free[i] / needs[i]);
  }
  if ((!state.clashes.empty() && state.clashes[shape] > 0) || repulsion_.Repels(site, shape)) {
    return 0;
  }
  auto room = static_cast<std::int64_t>(most);
  if (!ground_->shapes[shape].pod.scheduling->ports.empty() ||
      repulsion_.RepelsItself(site, shape)) {
    room = 1;
  }
  for (const CardClaim& claim : terms.claims) room = RoomOnCards(state.cards, claim, room);
  return room;
}

bool Board::IsOpen(std::size_t site, std::size_t shape) const {
  const Terms& terms = ground_->sites[site].terms[shape];
  return terms.bars == 0 && !ground_->shapes[shape].obstacle &&
         (outlook_ == Outlook::kBest || terms.doubt.empty());
}

std::int64_t Board::RoomFor(std::size_t site, std::size_t shape) const {
  return IsOpen(site, shape) ? RoomUnbarred(site, shape, kMostPods) : 0;
}

Shortage Board::ShortageOn(std::size_t site, std::size_t shape) const {
  const Site& facts = ground_->sites[site];
  const Terms& terms = facts.terms[shape];
  const State& state = states_[site];
  for (const CardClaim& claim : terms.claims) {
    if (RoomOnCards(state.cards, claim, 1) > 0) continue;
    const CardShortage found = ShortageOf(state.cards, claim);
    std::vector<CardRoom> mended = state.cards;
    for (CardRoom& card : mended) card.is_out = false;
    return {RoomOnCards(mended, claim, 1) > 0 ? Cause::kUnhealthy : found.cause,
            std::nullopt,
            found.free,
            found.needed,
            static_cast<double>(found.able),
            static_cast<double>(found.wanted)};
  }
  const Measures& measures = ground_->measures;
  const bool has_clash = !state.clashes.empty() && state.clashes[shape] > 0;
  Shortage first{has_clash ? Cause::kHostPort : Cause::kAntiAffinity};
  for (std::size_t i = 0; i < measures.names.size(); ++i) {
    const double need = measures.needs[shape][i];
    if ((terms.counted >> i & 1U) == 0 || state.free[i] >= need) continue;
    Shortage shortage{measures.causes[i], i, std::floor(state.free[i]), need};
    if (shortage.cause == Cause::kCards) {
      shortage.free_cards = std::max(0.0, shortage.free);
      shortage.needed_cards = need;
      if (terms.scheme == "replicas") shortage.cause = Cause::kShareSlots;
      if (state.free[i] + facts.unhealthy[i] >= need) shortage.cause = Cause::kUnhealthy;
    }
    if (shortage.cause < first.cause) first = shortage;
  }
  return first;
}

bool Board::IsInTheWay(std::size_t site, const Pod& pod, std::size_t shape) const {
  const std::vector<double>& needs = ground_->measures.needs[shape];
  const std::vector<double>& amounts = AmountsOf(pod).amounts;
  for (std::size_t i = 0; i < needs.size(); ++i) {
    if (amounts[i] > 0 && states_[site].free[i] < needs[i] && needs[i] > 0) return true;
  }
  return (has_ports_ && AnyClash(pod, ground_->shapes[shape].pod)) ||
         (repulsion_.MayConcern(pod) && repulsion_.Repels(site, shape)) ||
         std::ranges::count(ground_->sites[site].parts, &pod, &Site::Part::pod) > 0 ||
         std::ranges::count(ground_->sites[site].charges, &pod, &Site::Charge::pod) > 0;
}

void Board::Place(std::size_t site, std::size_t shape, std::int64_t pods) {
  State& state = states_[site];
  journal_.push_back({site, shape, state});
  const std::vector<double>& needs = ground_->measures.needs[shape];
  for (std::size_t i = 0; i < needs.size(); ++i) {
    state.free[i] -= static_cast<double>(pods) * needs[i];
  }
  for (const CardClaim& claim : ground_->sites[site].terms[shape].claims) {
    for (std::int64_t i = 0; i < pods; ++i) TakeCards(state.cards, claim);
  }
  AddConflicts(site, ground_->shapes[shape].pod, 1);
}

void Board::Undo(std::size_t mark) {
  for (; journal_.size() > mark; journal_.pop_back()) {
    Step& step = journal_.back();
    AddConflicts(step.site, ground_->shapes[step.shape].pod, -1);
    states_[step.site] = std::move(step.before);
  }
}

}  // namespace xpuview::fit
