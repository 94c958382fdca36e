#pragma once

#include <string>

#include "model/records.h"

namespace xpuview::kube {

// A set of objects that can be listed and watched.
struct Query {
  Kind kind = Kind::kNode;
  std::string version = "v1";
  std::string namespace_name;  // Empty for all of them, and for kinds that have none.
  std::string field_selector;
  std::string label_selector;

  // For Kind::kWorkload: which of the many.
  std::string workload_group;
  std::string workload_kind;
  bool metadata_only = false;

  std::string Group() const;
  // As in URLs and RBAC rules.
  std::string Resource() const;
  bool operator==(const Query&) const = default;
};

}  // namespace xpuview::kube
