#pragma once

#include <cstddef>
#include <string_view>

#include "base/json.h"
#include "base/result.h"

namespace xpuview::kube {

// Ten times what etcd stores by default, and the most that kubectl reads in one watch event.
inline constexpr std::size_t kMaxObjectBytes = std::size_t{16} << 20;

// `kubectl cluster-info dump` prints each container's log between these, among its documents.
inline constexpr std::string_view kLogStart = "==== START logs";
inline constexpr std::string_view kLogEnd = "==== END logs for container ";
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

inline Failure ObjectTooLarge() {
  return Fail("an object is larger than the limit of {} MiB", kMaxObjectBytes >> 20);
}

inline Failure NestedTooDeep() {
  return Fail("nested deeper than the limit of {} levels", kMaxNesting);
}

// Decodes bytes that arrive in pieces split anywhere, holding one object at a time.
// After an error it must not be used again.
class StreamDecoder {
 public:
  virtual ~StreamDecoder() = default;
  virtual Status Feed(std::string_view chunk) = 0;
  // Fails if the input ended early: a list cut short must never look like a small cluster.
  virtual Status Finish() = 0;
};

}  // namespace xpuview::kube
