// Decides whose turn it is, and when a delivery is tried again. It reads no clock.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "webhook/post.h"

namespace xpuview::webhook {

// For how long after its creation a delivery is tried.
inline constexpr Time kDeliveryLifetime = 86'400;

// When a delivery that has just failed is due again. `chance` is random, from 0 to 1.
Time RetryTime(const ledger::Delivery& delivery, const Reply& reply, Time now, double chance);

// Each configured receiver has a lane that nothing else can hold up. The URLs that jobs name have
// one for each host and port, and those take turns at a bounded number of tries. Not thread-safe.
class Schedule {
 public:
  static constexpr int kMostOfUrl = 4;
  static constexpr int kMostOfHost = 8;
  static constexpr int kMostOwn = 64;

  // These replace all that wait. They must not include one that is under way.
  void Refill(std::vector<Parcel> parcels, Milliseconds now);
  // One that may be tried now, and is under way until it is passed to Finish.
  std::optional<Parcel> Take(Milliseconds now);
  void Finish(const Parcel& parcel, const Reply& reply, Milliseconds now);

 private:
  // How a URL or a host has been doing.
  struct Health {
    int under_way = 0;
    int failures = 0;  // In a row.
    bool is_proven = false;
    Milliseconds paused_until = 0;
    Milliseconds last_heard = 0;

    bool IsDown() const;
    bool AdmitsAsUrl(Milliseconds now) const;
    bool AdmitsAsHost(Milliseconds now, int all_own) const;
    bool CanBeForgotten(Milliseconds now) const;
    void Record(bool is_up, Milliseconds now);
    void RecordAsUrl(const Reply& reply, Milliseconds now);
  };
  struct Lane {
    Health health;
    std::deque<Parcel> waiting;
    std::uint64_t last_turn = 0;
  };

  Lane& LaneOf(const Parcel& parcel);
  std::optional<Parcel> TakeOwn(Milliseconds now);

  std::map<std::string, Lane> receivers_;  // By URL.
  std::map<std::string, Lane> hosts_;
  std::map<std::string, Health> own_urls_;
  int own_under_way_ = 0;
  std::uint64_t turns_ = 0;
};

}  // namespace xpuview::webhook
