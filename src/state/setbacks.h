// Words that `why` goes by, and that an anonymized snapshot must therefore keep.
#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace xpuview::state {

// Whether the API server's refusal of a pod is that of a ResourceQuota, and no webhook's.
inline bool BlamesQuota(std::string_view message) {
  return Contains(message, "forbidden: exceeded quota") ||
         Contains(message, "forbidden: failed quota");
}

// One that is found in many clusters, and so is less likely a slip.
inline bool IsCommonScheduler(const std::string& name) {
  return Contains(" default-scheduler volcano hami-scheduler kai-scheduler koord-scheduler ",
                  ' ' + name + ' ');
}

}  // namespace xpuview::state
