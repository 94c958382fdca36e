// `xpuview agent`.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "model/collector.h"
#include "net/http.h"

namespace xpuview::agent {

// Those that can be turned off.
inline constexpr std::array kHostCollectors = {
    collector::kNvml,   collector::kDcmi,    collector::kAmd,
    collector::kKernel, collector::kKubelet, collector::kImages,
    collector::kData,   collector::kMounts,  collector::kMachine};

struct Setup {
  std::string node;
  net::Request server;  // Its address, and how to reach and trust it.
  std::string token;
  std::string token_file;  // Read for each report. Goes before `token`.

  std::string host_root;
  // These are found under the host's root if they are empty.
  std::string kubelet_folder;
  std::string cri_socket;
  std::string state_folder;

  std::vector<std::string_view> collectors{kHostCollectors.begin(), kHostCollectors.end()};
  std::vector<std::string> cache_roots;
  int cache_depth = 1;
  std::vector<std::string> ignored_pods;
  std::string uploader_label;
  bool allows_delete = false;
  Milliseconds interval = 10'000;  // Between two readings of the cards.
};

// Runs until `await_end`, which waits for at most so long, returns true. Threads that are stuck in
// the kernel outlive it, so the caller must then end the process without running destructors.
// Fails only at the start.
Status Run(Setup setup, FunctionRef<bool(Milliseconds)> await_end);

}  // namespace xpuview::agent
