// Whether pods fit, and if not, what is in their way.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/records.h"
#include "model/warning.h"

namespace xpuview::fit {

// Why a node takes no more of a sort of pod. Of several, the first here counts.
enum class Cause : std::uint8_t {
  kResource,  // It does not offer one at all.
  kModel,
  kGroup,
  kSelector,
  kVolume,
  kNotReady,
  kCordoned,
  kTaint,
  kShareRule,
  kTooSmall,  // Even if it were empty.
  kUnhealthy,
  kCards,
  kShareSlots,
  kShareMemory,
  kShareCores,
  kCpu,
  kMemory,
  kOtherResource,
  kPodSlots,
  kHostPort,
  kAntiAffinity,
};
// No pod's ending would lift it.
inline bool IsLasting(Cause cause) { return cause < Cause::kUnhealthy; }
// Part of the JSON interface.
std::string_view CodeOf(Cause cause);

// The codes of findings that are not those of a Cause. They are part of that interface too.
namespace code {
inline constexpr std::string_view kScattered = "scattered";
inline constexpr std::string_view kNoNodes = "no-nodes";
inline constexpr std::string_view kTogether = "together";
inline constexpr std::string_view kQuota = "quota";
inline constexpr std::string_view kDeviceClaim = "dra-claim";
inline constexpr std::string_view kVolumeClaim = "volume-claim";
inline constexpr std::string_view kRuntimeClass = "runtime-class";
inline constexpr std::string_view kGang = "gang";
inline constexpr std::string_view kKueue = "kueue";
inline constexpr std::string_view kVolcanoQueue = "volcano-queue";
inline constexpr std::string_view kSuspended = "suspended";
inline constexpr std::string_view kNotCreated = "not-created";
inline constexpr std::string_view kGate = "scheduling-gate";
inline constexpr std::string_view kNoScheduler = "no-scheduler";
inline constexpr std::string_view kNodeLock = "node-lock";
inline constexpr std::string_view kPreempting = "preempting";
inline constexpr std::string_view kAdmission = "kubelet-admission";
inline constexpr std::string_view kImagePull = "image-pull";
inline constexpr std::string_view kStarting = "starting";
inline constexpr std::string_view kHasRoom = "has-room";
inline constexpr std::string_view kUnknown = "unknown";
}  // namespace code

struct Finding {
  std::string_view code;
  std::string message;  // Whole sentences.
  std::string role;     // Empty unless it is of one sort of pod among several.
  bool operator==(const Finding&) const = default;
};

// The nodes that one cause keeps one sort of pod from, when it is weighed by itself.
struct Loss {
  std::string role;
  Cause cause = Cause::kResource;
  std::int64_t nodes = 0;          // That take none.
  std::int64_t limited = 0;        // That take some, and for this cause no more.
  std::int64_t with_room = 0;      // Of `nodes`, those that have nothing else against them.
  std::vector<std::string> names;  // The first few.
  std::string detail;
};

struct Spot {
  std::string role;
  std::string node;
  std::int64_t pods = 0;
  std::vector<std::string> models;
  bool takes_cards = false;
};

struct RoleAnswer {
  std::string role;
  std::int64_t wanted = 0;
  std::optional<std::int64_t> placed;
  std::optional<std::int64_t> room;  // For this sort alone, up to kMostPods and apart from quotas.
  Resources requests;
};

// A running job that is in the way.
struct Blocker {
  std::string namespace_name;
  Owner job;
  std::vector<std::string> pods;
  std::int64_t pod_count = 0;
  std::vector<std::string> nodes;
  std::optional<double> cards = 0;
  std::optional<Time> since;
  std::optional<bool> idle;
  bool is_ending = false;
  bool is_hidden = false;  // From this asker, so that it has no names.
};

struct Answer {
  std::optional<bool> fits;
  std::int64_t wanted = 0;
  // By all that was weighed. They differ where a node is in doubt, or a packing was not found.
  std::int64_t at_least = 0;
  std::int64_t at_most = 0;
  std::vector<std::string> unevaluated;
  std::vector<RoleAnswer> roles;
  std::vector<Spot> spots;  // One way to place `at_least`.
  std::int64_t nodes = 0;
  std::vector<Loss> losses;       // Empty unless it may not fit.
  std::vector<Finding> findings;  // Likewise. The most telling first.
  std::vector<Finding> hints;     // Of claims that an existing pod waits for.
  std::vector<Blocker> blockers;
  std::string blockers_note;            // Why there are none, or what they rest on.
  std::vector<const Node*> candidates;  // That have room for any of the pods.
  std::vector<Warning> warnings;
  Time as_of = 0;

  std::optional<std::int64_t> Placed() const {
    return at_least == at_most ? std::optional(at_least) : std::nullopt;
  }
};

}  // namespace xpuview::fit
