#include "fit/fit.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "fit/blockers.h"
#include "fit/cautions.h"
#include "fit/losses.h"
#include "fit/quota.h"
#include "state/plan.h"
#include "view/conceal.h"

namespace xpuview::fit {
namespace {

// Of the nodes on which it would make a difference.
void NoteDoubts(const Board& best, const Board& worst, std::vector<std::string>& unevaluated) {
  const Ground& ground = best.ground();
  std::map<std::string, std::vector<std::string>> nodes;
  for (std::size_t site = 0; site < best.size(); ++site) {
    for (std::size_t shape = 0; shape < ground.shapes.size(); ++shape) {
      if (best.RoomFor(site, shape) == worst.RoomFor(site, shape)) continue;
      const std::string& doubt = ground.sites[site].terms[shape].doubt;
      std::vector<std::string>& names =
          nodes[doubt.empty() ? "no record says which of its cards are held or unhealthy" : doubt];
      const std::string_view name = ground.sites[site].index->name;
      if (names.empty() || names.back() != name) names.emplace_back(name);
    }
  }
  for (const auto& [doubt, names] : nodes) {
    unevaluated.push_back(fmt::format("the room on {} ({}): {}", Plural(names.size(), "node"),
                                      Excerpt(Join(names, ", ")), doubt));
  }
}

void WarnOfUnknownModels(const Ground& ground, Remarks& remarks) {
  if (ground.question.hardware.models.empty()) return;
  std::vector<std::string> names;
  for (const Site& site : ground.sites) {
    if (std::ranges::any_of(site.terms, &Terms::has_unknown_model)) {
      names.emplace_back(site.index->name);
    }
  }
  if (names.empty()) return;
  remarks.warnings.push_back(
      {"unknown-model", "nodes", names.size() == 1 ? names[0] : "",
       fmt::format("left out cards of an unknown model, on {}: {}", Plural(names.size(), "node"),
                   Excerpt(Join(names, ", ")))});
}

class Fitting {
 public:
  Fitting(const Question& question, const state::Cluster& cluster, const state::Needs& needs)
      : needs_(needs),
        ground_(question, NeedsOf(question, cluster, remarks_), cluster, needs.sight),
        best_(ground_) {
    if (best_.HasDoubts()) worst_.emplace(best_).Assume(Board::Outlook::kWorst);
    best_.Assume(Board::Outlook::kBest);
    sites_ = SitesWithRoom(best_);
    for (const PodNeeds& shape : ground_.shapes) allowance_.counts.push_back(shape.count);
    if (question.weighs_quota) {
      allowance_ = AllowanceOf(ground_.shapes, question.is_whole_spec, cluster, remarks_);
    }
  }

  Answer Run(Measurer measure) && {
    Decide();
    if (answer_.at_least < answer_.wanted) {
      Explain();
      if (answer_.fits == false || answer_.at_most > answer_.at_least) FindBlockers(measure);
    }
    for (const std::size_t site : sites_) answer_.candidates.push_back(&ground_.sites[site].node());
    AddCautions(best_, sites_, answer_, remarks_);
    WarnOfUnknownModels(ground_, remarks_);
    Finish();
    return std::move(answer_);
  }

 private:
  Board& sure() { return worst_ ? *worst_ : best_; }

  // By a quota or an obstacle, whatever the nodes have.
  bool IsStopped() const {
    const auto has_obstacle = [](const PodNeeds& shape) { return shape.obstacle.has_value(); };
    return !allowance_.findings.empty() || std::ranges::any_of(ground_.shapes, has_obstacle);
  }

  void Decide() {
    const state::Cluster& cluster = ground_.cluster;
    const Packing hoped = Pack(best_, allowance_.counts, sites_);
    const Packing found = worst_ ? Pack(*worst_, allowance_.counts, sites_) : hoped;
    answer_.wanted = ground_.question.Wanted();
    answer_.nodes = std::ssize(ground_.sites);
    answer_.at_least = found.placed;
    answer_.at_most = std::max(hoped.at_most, found.placed);
    answer_.unevaluated = remarks_.unevaluated;
    for (const std::string& what : best_.repulsion().unevaluated()) {
      AddUnique(answer_.unevaluated, what);
    }
    if (!IsListed(Kind::kNode, cluster) && !IsStopped()) {
      answer_.at_most = answer_.wanted;
      answer_.unevaluated.emplace_back("the nodes, which were not read");
    }
    if (worst_ && found.placed < hoped.placed) NoteDoubts(best_, *worst_, answer_.unevaluated);
    if (hoped.placed < answer_.wanted && hoped.at_most == answer_.wanted) {
      answer_.unevaluated.emplace_back(
          "the packing of unlike pods: none was found, and none was shown to be impossible");
    }
    if (answer_.at_most < answer_.wanted) {
      answer_.fits = false;
    } else if (answer_.at_least == answer_.wanted && answer_.unevaluated.empty()) {
      answer_.fits = true;
    }
    Describe(found);
  }

  void Describe(const Packing& found) {
    for (std::size_t shape = 0; shape < ground_.shapes.size(); ++shape) {
      const PodNeeds& needs = ground_.shapes[shape];
      RoleAnswer& role = answer_.roles.emplace_back(RoleAnswer{needs.role, needs.count});
      role.requests = needs.pod.requests;
      rooms_.push_back(RoomOn(best_, shape, sites_));
      const bool is_sure = IsListed(Kind::kNode, ground_.cluster) &&
                           !best_.repulsion().IsTangled() &&
                           (!worst_ || RoomOn(*worst_, shape, sites_) == rooms_.back());
      if (is_sure) role.room = rooms_.back();
      if (answer_.Placed()) role.placed = 0;
    }
    for (const auto& [site, shape, pods] : found.moves) {
      const Site& facts = ground_.sites[site];
      answer_.spots.push_back(
          {ground_.shapes[shape].role, std::string(facts.index->name), pods,
           facts.terms[shape].models,
           scheme::IsAcceleratorPod(ground_.shapes[shape].pod, ground_.cluster.facts())});
      Accumulate(answer_.roles[shape].placed, std::optional(pods));
    }
  }

  void Explain() {
    std::vector<Finding>& findings = answer_.findings;
    findings = allowance_.findings;
    bool is_any_short = false;
    for (std::size_t shape = 0; shape < ground_.shapes.size(); ++shape) {
      const PodNeeds& needs = ground_.shapes[shape];
      is_any_short |= rooms_[shape] < needs.count;
      if (needs.obstacle) {
        findings.push_back(*needs.obstacle);
      } else if (rooms_[shape] < needs.count || allowance_.findings.empty()) {
        AddLosses(best_, shape, rooms_[shape], answer_);
      }
    }
    if (ground_.sites.empty() && IsListed(Kind::kNode, ground_.cluster)) {
      findings.push_back({code::kNoNodes, "The cluster has no nodes."});
    }
    if (!is_any_short && findings.empty() && answer_.fits == false) {
      findings.push_back(
          {code::kTogether,
           "There is room for each sort of pod by itself, but not for all together."});
    }
  }

  void FindBlockers(Measurer measure) {
    const Counts& wanted = allowance_.counts;
    if (IsStopped() || !IsListed(Kind::kPod, ground_.cluster) ||
        !IsListed(Kind::kNode, ground_.cluster) || !CouldEverFit(ground_, wanted, answer_)) {
      return;
    }
    const state::Cluster measured = measure();
    AddBlockers(sure(), wanted, RunningJobs(ground_, measured), answer_);
    if (answer_.blockers.empty()) return;
    for (const Warning& warning : measured.provenance().warnings) {
      if (warning.source == kMetricsSource && warning.code != "no-metrics") {
        remarks_.warnings.push_back(warning);
      }
    }
    const Pod& pod = ground_.shapes.front().pod;
    if (pod.priority_class.empty()) return;
    remarks_.Warn("preemption",
                  fmt::format("preemption is not weighed: with priority class {}, the "
                              "scheduler may itself end pods of a lower priority",
                              Excerpt(pod.priority_class)));
  }

  void Finish() {
    std::vector<Warning> warnings = std::move(ground_.warnings);
    // Usage and owners only bear on which jobs are named, and the fault warning here is its own.
    std::erase_if(warnings, [&](const Warning& warning) {
      return warning.source == kMetricsSource || warning.code == "withheld-card" ||
             (warning.source == state::kOwnersSource && answer_.blockers.empty());
    });
    const auto is_own = [](const Warning& warning) { return warning.source != kMetricsSource; };
    std::ranges::remove_copy_if(remarks_.warnings, std::back_inserter(warnings), is_own);
    view::ConcealWarnings(warnings, needs_);
    std::ranges::copy_if(remarks_.warnings, std::back_inserter(warnings), is_own);
    answer_.warnings.insert(answer_.warnings.begin(), warnings.begin(), warnings.end());
    answer_.hints = std::move(remarks_.hints);
    answer_.as_of = ground_.cluster.provenance().as_of;
  }

  const state::Needs& needs_;
  Remarks remarks_;
  Ground ground_;
  Board best_;
  std::optional<Board> worst_;  // Absent while nothing is in doubt.
  std::vector<std::size_t> sites_;
  Allowance allowance_;
  Counts rooms_;  // At best.
  Answer answer_;
};

}  // namespace

Answer Fit(const Question& question, const state::Cluster& cluster, const state::Needs& needs,
           Measurer measure) {
  return Fitting(question, cluster, needs).Run(measure);
}

}  // namespace xpuview::fit
