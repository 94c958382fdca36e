// Where each kind of workload has its pods' templates and their counts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace xpuview::kube {

struct Level {
  std::string path;         // With `[]` for any entry of a list, and `*` for any text in a name.
  std::string_view fields;  // Those of its own, between spaces: counts, and perhaps `template`.
  bool is_role = false;     // One of several, which makes no sense without a template.

  // For a path whose entries are numbered.
  bool IsAt(std::string_view place) const;
};

// Empty for a kind whose pods are not read.
std::vector<Level> LevelsOf(std::string_view api_version, std::string_view kind);

}  // namespace xpuview::kube
