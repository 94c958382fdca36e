#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kube/api/kubeconfig.h"

namespace xpuview::kube {

// What a credential plugin prints. It has a token, a certificate and key, or all three.
struct ExecCredential {
  std::string token;
  std::string certificate;
  std::string key;
  std::optional<Time> expires;
};

// Runs the plugin, without a shell, and waits for it. It shares our stderr, and our stdin if it is
// interactive. `authority` is the cluster's in PEM.
Result<ExecCredential> RunExecPlugin(const ExecPlugin& plugin, const ClusterEntry& cluster,
                                     std::string_view authority);

// Errors never quote `output`, which may hold secrets.
Result<ExecCredential> ParseExecCredential(std::string_view output, std::string_view api_version);

}  // namespace xpuview::kube
