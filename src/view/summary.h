// The morning check.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "view/faults.h"
#include "view/free.h"
#include "view/idle.h"
#include "view/violations.h"

namespace xpuview::view {

// The waiting pods of one job, or those that a queue holds back.
struct LongWait {
  std::string namespace_name;
  Owner job;
  bool queued = false;
  std::int64_t pods = 0;
  std::optional<double> cards = 0;
  std::optional<Time> since;
  bool is_on_record = false;  // A ledger is told of its job.
};

struct UnhealthyNode {
  std::string node;
  std::vector<std::string> models;
  std::int64_t unhealthy = 0;
  std::optional<std::int64_t> total;
  std::vector<std::string> cards;  // The UUIDs or indexes of those that a record names.
};

struct MissingRow {
  std::string node;
  state::MissingCards cards;
};

// Each list has the worst first. One that is absent is unknown.
struct Summary {
  std::vector<FreeRow> free;
  std::optional<std::vector<LongWait>> waits;
  IdleAnswer idle;
  std::optional<std::vector<UnhealthyNode>> unhealthy;
  std::vector<MissingRow> missing;  // Only a server knows of any.
  std::vector<FaultRow> faults;
  std::optional<ViolationsAnswer> violations;  // Absent too when no rule is expected.
  std::vector<SourceReport> broken;
  std::vector<Warning> warnings;
  Time as_of = 0;
};

// A wait is long once it has lasted `long_wait` seconds. Without that, all waits are given,
// also those with no known start. The oldest come first.
std::vector<LongWait> LongWaits(const state::Cluster& cluster, const state::Needs& needs,
                                std::optional<Time> long_wait);

Summary Summarize(const state::Cluster& cluster, const state::Needs& needs,
                  const IdleQuestion& question, Time long_wait);

}  // namespace xpuview::view
