// Finds the mistakes in a manifest that would silently change where its pods may go.
#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "base/result.h"
#include "kube/manifest/levels.h"

namespace xpuview::kube {

// Of a workload, or without `levels` a pod. The error starts with the path of the field. A field
// that may be of a later Kubernetes is no error, and its path is added to `unknown`.
Status CheckWorkload(Json object, const std::vector<Level>& levels,
                     std::vector<std::string>& unknown);

}  // namespace xpuview::kube
