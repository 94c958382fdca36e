// Why a pod or a job has not started.
#pragma once

#include "fit/fit.h"
#include "fit/subject.h"

namespace xpuview::fit {

// How far it has got. The words are part of the JSON interface.
namespace stage {
inline constexpr std::string_view kQueued = "queued";    // Its pods have not been made.
inline constexpr std::string_view kPending = "pending";  // They have no node.
inline constexpr std::string_view kStarting = "starting";
inline constexpr std::string_view kRefused = "refused";
inline constexpr std::string_view kRunning = "running";
inline constexpr std::string_view kEnded = "ended";
inline constexpr std::string_view kIdle = "inactive";  // It asks for no pods.
}  // namespace stage

// What another part of the cluster has said, in an event or a condition.
struct Quote {
  std::string source;
  std::string reason;
  std::string message;
  std::optional<Time> time;
  std::optional<std::int64_t> count;  // Of an event.
};

struct Why {
  std::string namespace_name;
  Owner subject;
  std::string_view stage;
  std::optional<Time> since;      // It has waited.
  std::vector<Finding> findings;  // The most telling first. Empty unless it waits.
  std::vector<Quote> quotes;      // The scheduler's first.
  std::optional<Answer> fit;      // Of its pods that have no node.
  std::vector<Warning> warnings;
  Time as_of = 0;
};

Why WhyWaiting(const Subject& subject, const state::Cluster& cluster, const state::Needs& needs,
               Measurer measure);

}  // namespace xpuview::fit
