// Looks at every card from time to time: for the day of samples, and so that the console's pages of
// the whole cluster are ready when they are asked for.
#pragma once

#include <memory>
#include <mutex>
#include <thread>

#include "base/stop.h"
#include "console/digest.h"

namespace xpuview::server {

struct Services;

// Thread-safe.
class Lookout {
 public:
  // The other services outlive it.
  explicit Lookout(Services& services);
  ~Lookout();

  // One of the present where that is quick to make. Else the last, which is a minute old at most,
  // and seconds while it is being asked for, unless `groups` have changed since.
  Result<std::shared_ptr<const console::Digest>> Current(const state::NodeGroups& groups);
  const console::SampleLog& samples() const { return samples_; }

 private:
  void Run();
  bool IsDue() const;
  Result<std::shared_ptr<const console::Digest>> Look(const state::NodeGroups* groups = nullptr);

  Services& services_;
  console::SampleLog samples_;
  Stop stop_;
  std::mutex turn_;           // One look at a time.
  mutable std::mutex mutex_;  // Guards the rest.
  std::shared_ptr<const console::Digest> digest_;
  Milliseconds begun_at_ = 0;  // Of the look that made it.
  Milliseconds cost_ = 0;
  bool is_wanted_ = false;  // It has been asked for since.
  std::thread thread_;      // Last, as it uses the rest.
};

}  // namespace xpuview::server
