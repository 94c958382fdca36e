// A workload that has yet to be applied, as a user has written it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/records.h"

namespace xpuview::kube {

inline constexpr std::size_t kMostManifestBytes = std::size_t{1} << 20;

// Several workloads of one file are taken together.
struct Manifest {
  std::string kind;  // Of the first.
  std::string name;
  std::string namespace_name;  // Empty if it names none.
  std::vector<PodSet> sets;    // At least one.
  std::int64_t minimum = 0;
  std::string queue;
  // The claims and their templates that will be applied with it.
  std::vector<Record> companions;
  std::vector<std::string> unevaluated;
  // The roles that make no pods only because they give no count.
  std::vector<std::string> countless;
};

// In any syntax and encoding of a saved file. An error gives the place and the cause.
// `defaults` may be null.
Result<Manifest> ReadManifest(std::string_view bytes, const LimitRange* defaults = nullptr);

// Fails unless a container could ask for it, with what is likely meant.
Status CheckResourceName(std::string_view name);
// Fails unless it is an amount that the API server would take of that resource.
Result<Quantity> AmountOf(std::string_view resource, std::string_view text);
// Fails unless the API server would take it.
Status CheckToleration(const Toleration& toleration);

}  // namespace xpuview::kube
