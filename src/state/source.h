#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "base/result.h"
#include "kube/api/credentials.h"
#include "state/cluster.h"
#include "state/needs.h"
#include "state/store.h"

namespace xpuview::state {

// How the first read is getting on. Written by the source, read from any thread.
struct Progress {
  std::atomic<bool> started = false;  // Past any login, which may use the terminal.
  std::atomic<std::uint64_t> bytes = 0;
};

struct Reading {
  Cluster cluster;
  std::vector<Change> changes;  // Since the last reading.
  // For a server: nodes and pods are being watched, and how often those watches have broken.
  bool is_current = true;
  std::int64_t breaks = 0;
};

// The API server, files or the demo. Use it from one thread.
class Source {
 public:
  virtual ~Source() = default;

  // The first call waits for the lists. Later ones give the current state, with a warning while it
  // is stale, and fail only when it can no longer be followed.
  virtual Result<Reading> Read() = 0;

  // Makes a Read on another thread fail soon, and all later ones.
  virtual void Interrupt() {}

  // Whether later readings can differ from the first.
  virtual bool IsLive() const { return false; }
  // Returns once something that is followed has changed, or the time has passed.
  virtual void AwaitChange(Milliseconds /*timeout*/) {}
};

struct ApiOptions {
  std::shared_ptr<kube::Credentials> credentials;
  bool consistent = false;
};

// `progress` must outlive the source.
std::unique_ptr<Source> OpenApi(ApiOptions options, Needs needs, Progress& progress);
std::unique_ptr<Source> OpenFiles(std::vector<std::string> paths, Needs needs, Progress& progress);
std::unique_ptr<Source> OpenDemo(Needs needs);
// What its exporters say at the time of the cluster.
Status AddDemoUsage(Cluster& cluster, const Needs& needs);

}  // namespace xpuview::state
