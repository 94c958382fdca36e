// Keeps the cluster that a first page was of, so that later pages neither skip nor repeat a row.
#pragma once

#include <deque>
#include <mutex>
#include <string>

#include "base/result.h"
#include "state/cluster.h"

namespace xpuview::server {

// Thread-safe.
class Pages {
 public:
  struct Place {
    std::string pin;  // Empty on a first page.
    std::size_t row = 0;
  };
  // kUsage for text that TokenOf did not make for the same `question`.
  static Result<Place> PlaceOf(std::string_view token, std::string_view question);
  static std::string TokenOf(const Place& place, std::string_view question);

  // To make room, the caller who has the most loses their oldest.
  std::string Pin(state::Cluster cluster, const std::string& caller);
  // kExpired once it is no longer kept.
  Result<state::Cluster> Find(std::string_view pin);
  void DropExpired();

 private:
  struct Entry {
    std::string pin;
    std::string caller;
    state::Cluster cluster;
    Milliseconds until = 0;
  };

  std::mutex mutex_;
  std::deque<Entry> entries_;  // The oldest first.
};

}  // namespace xpuview::server
