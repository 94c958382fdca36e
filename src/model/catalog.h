// What a user has declared: resources and DRA drivers that are not built in, and groups of nodes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/group.h"
#include "model/selector.h"

namespace xpuview {

struct DeclaredResource {
  std::string name;
  Selector nodes;
  // The built-in resource of which this is another name. If set, the rest is not.
  std::string same_as;
  std::string vendor;
  std::string model;
  std::string model_label;
  std::optional<std::int64_t> memory_bytes;
  std::optional<std::int64_t> units_per_card;
};

struct DeclaredDriver {
  std::string name;
  std::string vendor;
};

// Of two entries that apply, the first counts.
struct Catalog {
  std::vector<DeclaredResource> resources;
  std::vector<DeclaredDriver> drivers;
  GroupSettings groups;

  bool Declares(std::string_view resource) const {
    return std::any_of(resources.begin(), resources.end(),
                       [&](const DeclaredResource& entry) { return entry.name == resource; });
  }
  // Null when nothing is declared of it for a node with those labels.
  const DeclaredResource* Find(std::string_view resource, const StringMap& labels) const {
    for (const DeclaredResource& entry : resources) {
      if (entry.name == resource && entry.nodes.Matches(labels)) return &entry;
    }
    return nullptr;
  }
};

}  // namespace xpuview
