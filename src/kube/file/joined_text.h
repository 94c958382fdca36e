#pragma once

#include <memory>

#include "kube/file/byte_source.h"

namespace xpuview::kube {

// UTF-8 text without what comes between YAML documents that were written one after another: byte
// order marks, and the container logs of `kubectl cluster-info dump`. Lines keep their numbers.
std::unique_ptr<ByteSource> WithoutJoints(std::unique_ptr<ByteSource> source);

}  // namespace xpuview::kube
