#include "access/rate_limit.h"

#include <algorithm>

namespace xpuview::access {

bool RateLimit::Draw(std::string_view key, Milliseconds now, int count) {
  if (per_second_ <= 0) return true;
  const double burst = 2 * per_second_;
  const std::lock_guard lock(mutex_);
  Bucket* bucket = buckets_.Find(key);
  if (bucket == nullptr) bucket = &buckets_.Put(key, {burst, now});
  if (now > bucket->filled_at) {
    const double gain = static_cast<double>(now - bucket->filled_at) * per_second_ / 1000;
    *bucket = {std::min(burst, bucket->level + gain), now};
  }
  if (bucket->level < 1) return false;
  bucket->level -= count;
  return true;
}

}  // namespace xpuview::access
