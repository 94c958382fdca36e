// One node as the pods of a question find it, apart from the pods that are on it.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "fit/card_room.h"
#include "fit/needs.h"
#include "view/nodes.h"

namespace xpuview::fit {

// The resources that a question's pods ask for. Amounts are whole, and CPU is in thousandths.
struct Measures {
  std::vector<std::string> names;          // The first is `pods`.
  std::vector<Cause> causes;               // Of each one's being short.
  std::vector<std::vector<double>> needs;  // By shape.

  Measures(const std::vector<PodNeeds>& shapes, const scheme::ClusterFacts& facts);
  // Absent if it is unknown.
  std::optional<double> AmountOf(const Quantity& quantity, std::size_t resource) const;
  std::string Spelt(double amount, std::size_t resource) const;
};

// What one node is to one sort of pod.
struct Terms {
  std::uint32_t bars = 0;     // A bit for each lasting Cause.
  std::string detail;         // Of the first of those.
  std::uint64_t counted = 0;  // A bit for each resource whose units must add up.
  std::vector<CardClaim> claims;
  // The demands of those, and any that set no bound.
  std::vector<const scheme::ShareDemand*> stands_for;
  std::vector<std::string> models;
  std::string_view scheme;  // Of the cards that it would have.
  std::string doubt;        // Why it may have less room than it seems to.
  bool has_unknown_model = false;
  std::int64_t room_if_empty = 0;

  void Bar(Cause cause, std::string_view words = "");
  bool IsBarredBy(Cause cause) const { return (bars >> static_cast<unsigned>(cause) & 1U) != 0; }
  Cause FirstBar() const;
};

struct Site {
  // A holding on one of `cards`.
  struct Part {
    const Pod* pod = nullptr;
    std::size_t card = 0;
    CardLoad load;
  };
  // Cards of a pool that are out of service, or hold something, without a record of which they are.
  struct Unnamed {
    std::uint32_t pool = 0;
    std::int64_t unhealthy = 0;
    std::int64_t held = 0;
  };
  // What a pod has of a resource beyond its request for that, or with a minus short of it.
  struct Charge {
    const Pod* pod = nullptr;
    std::size_t resource = 0;
    double amount = 0;
  };

  const state::NodeIndex* index = nullptr;
  std::vector<double> allocatable;  // By resource,
  std::vector<double> unhealthy;    // and what its capacity has beyond that.
  std::vector<CardRoom> cards;      // With nothing on them.
  std::vector<Part> parts;
  std::vector<Unnamed> unnamed;
  std::vector<Charge> charges;
  std::vector<std::pair<const Pod*, std::optional<double>>> holders;  // With their shares.
  std::vector<Terms> terms;                                           // By shape.

  const Node& node() const { return *index->node; }
};

// Must outlive its sites.
class SiteMaker {
 public:
  SiteMaker(const Question& question, const std::vector<PodNeeds>& shapes, const Measures& measures,
            const state::Cluster& cluster);

  Site Make(const view::NodeRow& row);

 private:
  // These are in site_cards.cc.
  void ClaimCards(const view::NodeRow& row, std::size_t shape, Site& site);
  void ClaimDevices(const view::NodeRow& row, std::size_t shape, Site& site);
  const scheme::ShareDemand* DemandOn(const Pool& pool, const Site& site, std::size_t shape);
  void AddClaim(const view::NodeRow& row, CardClaim claim, std::size_t shape,
                FunctionRef<bool(const Card*)> may_have, Site& site) const;

  // In site_units.cc. For the pools whose cards no shape has claimed.
  void CorrectUnits(const view::NodeRow& row, Site& site) const;

  void CountUnits(const view::NodeRow& row, std::size_t shape, Site& site) const;
  void CheckModels(const view::NodeRow& row, std::size_t shape, Terms& terms) const;
  void CheckNode(const view::NodeRow& row, const PodNeeds& needs, Terms& terms) const;
  void CheckSize(std::size_t shape, Site& site) const;

  const Question& question_;
  const std::vector<PodNeeds>& shapes_;
  const Measures& measures_;
  const state::Cluster& cluster_;
  bool with_fractions_ = false;
  // Nodes with like pools make the same demand, which takes long to work out.
  std::map<std::string, std::optional<scheme::ShareDemand>> demands_;
  std::deque<scheme::ShareDemand> device_demands_;
};

}  // namespace xpuview::fit
