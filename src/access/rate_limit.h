#pragma once

#include <cstdint>
#include <mutex>
#include <string_view>

#include "access/recent.h"
#include "base/time.h"

namespace xpuview::access {

// A token bucket for each key, which holds two seconds' worth. Thread-safe.
class RateLimit {
 public:
  // 0 is no limit.
  explicit RateLimit(std::int64_t per_second) : per_second_(static_cast<double>(per_second)) {}

  // Returns false, and takes nothing, if the bucket is empty.
  bool Take(std::string_view key, Milliseconds now) { return Draw(key, now, 1); }
  bool HasRoom(std::string_view key, Milliseconds now) { return Draw(key, now, 0); }

 private:
  static constexpr std::size_t kMostBuckets = 20'000;
  struct Bucket {
    double level;
    Milliseconds filled_at;
  };

  bool Draw(std::string_view key, Milliseconds now, int count);

  const double per_second_;
  std::mutex mutex_;  // Guards the buckets.
  Recent<Bucket> buckets_{kMostBuckets};
};

}  // namespace xpuview::access
