// Who holds cards without using them, and which cards are used without being held.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "settings/settings.h"
#include "view/cards.h"
#include "view/free.h"
#include "view/job.h"

namespace xpuview::view {

struct IdleQuestion {
  Time window = state::kUsualWindow;
  double below = 0.05;
  std::string namespace_name;  // Empty for all.
  std::vector<settings::Price> prices;
  std::string currency;
};

struct IdleRow {
  std::string namespace_name;
  std::string pod;  // `resourceclaim/NAME` for a claim without one.
  std::string node;
  Job job;
  std::vector<std::string> models;
  std::optional<double> share;
  std::optional<Time> since;  // When it began to hold.

  double peak = 0;
  bool peak_is_shared = false;  // It is that of cards which the holder has only part of.
  std::optional<double> card_hours;
  std::optional<double> cost;
  std::string reason;  // Why it is undecided.
};

// The rows are the idle holders, the most card-hours first.
struct IdleAnswer : Answer<IdleRow> {
  std::vector<IdleRow> standby;
  std::vector<IdleRow> undecided;
  std::vector<CardRow> busy_unheld;
  std::size_t busy_in_doubt = 0;  // Busy cards that may or may not be held.
  bool has_readings = false;      // That were joined to cards.
  bool has_history = false;       // Of the whole window.
  Sum card_hours;
  Sum cost;
};

// When it began to hold.
std::optional<Time> StartOf(const Holder& holder);
// A claim without a pod is a job of its own.
Job JobOf(const state::Cluster& cluster, const Holder& holder);
// Whether it is meant to wait with its cards. Null is not.
bool IsStandby(const Pod* pod);

// Absent for a holder that was busy, or that began within the window. `node` has had usage joined.
std::optional<IdleRow> UnlessBusy(const Holder& holder, const NodeRow& node,
                                  const state::Cluster& cluster, const IdleQuestion& question);

// Over the nodes that `needs` selects. A holder that was busy, or that began within the window, is
// in no list.
IdleAnswer Idle(const state::Cluster& cluster, const state::Needs& needs,
                const IdleQuestion& question);

}  // namespace xpuview::view
