// Finds the mistakes in a manifest that would silently change where its pods may go.
#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "base/result.h"

namespace xpuview::kube {

// Of a pod or a workload. The error starts with the path of the field. A field that may be of a
// later Kubernetes is no error, and its path is added to `unknown`.
Status CheckWorkload(Json object, bool is_pod, std::vector<std::string>& unknown);

}  // namespace xpuview::kube
