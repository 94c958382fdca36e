#pragma once

#include <map>
#include <string>
#include <string_view>

#include "kube/api/kubeconfig.h"

namespace xpuview::kube {

struct ContextEntry {
  std::string cluster;
  std::string user;
  std::string namespace_name;
};

// The entries of kubeconfig files, with paths made independent of the working directory.
struct Kubeconfig {
  std::string current_context;
  std::map<std::string, ContextEntry> contexts;
  std::map<std::string, ClusterEntry> clusters;
  std::map<std::string, UserEntry> users;

  // Adds what `later` has and this lacks. An entry comes whole from the first file to name it.
  void Merge(Kubeconfig later);
};

// Relative paths in `text` are taken from `folder`.
Result<Kubeconfig> ParseKubeconfig(std::string_view text, const std::string& folder);

std::string EncodeBase64(std::string_view bytes);

}  // namespace xpuview::kube
