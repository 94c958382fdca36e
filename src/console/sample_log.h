// A day of coarse readings in memory, for charts where there is no Prometheus.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "model/usage.h"

namespace xpuview::console {

// What one card's gauges were for some time.
struct Stretch {
  Time since = 0;
  Time until = 0;
  Gauges gauges;
  std::optional<double> instances;  // Under MIG, the share of the card that `busy` is of.

  Time middle() const { return (since + until) / 2; }
};

// Of several cards: the sum of their utilisations, and how many they are.
struct Load {
  double busy = 0;
  double measured = 0;

  void Add(const Load& more) {
    busy += more.busy;
    measured += more.measured;
  }
};
using Loads = std::map<std::string, Load>;  // By group.

struct LoadStretch {
  Time since = 0;
  Time until = 0;
  Load load;
};
// Of all groups, for none.
Load LoadOf(const Loads& loads, const std::vector<std::string>& groups);

// Tells a card from the others of its node. Empty for one that nothing names.
std::string CardKey(std::string_view uuid, std::optional<std::int64_t> index);

// Thread-safe.
class SampleLog {
 public:
  static constexpr Time kKept = 86'400;

  struct Sample {
    std::string node;
    std::string card;
    Gauges gauges;
  };

  // It keeps each minute's mean, and doubles that time until a day fits in so many bytes.
  explicit SampleLog(std::size_t most_bytes = std::size_t{12} << 20) : most_bytes_(most_bytes) {}

  // All that was measured just now.
  void Note(const std::vector<Sample>& samples, const Loads& loads, Time now);

  std::vector<Stretch> OfCard(std::string_view node, std::string_view card) const;
  std::vector<LoadStretch> OfGroups(const std::vector<std::string>& groups) const;

 private:
  static constexpr std::size_t kGauges = 4;
  using Slot = std::array<std::uint16_t, kGauges>;
  struct Series {
    std::string card;
    Time last = 0;            // The number of its newest slot, counted from 1970.
    std::vector<Slot> slots;  // Up to that one.
    // Of the samples in that one.
    std::array<float, kGauges> sums{};
    std::array<std::uint16_t, kGauges> counts{};
  };
  struct GroupSum {
    const std::string* group = nullptr;
    Load sum;
    int samples = 0;  // In which it was measured.
  };
  struct Minute {
    Time start = 0;
    std::vector<GroupSum> sums;
  };
  void Note(const Gauges& gauges, Time slot, Series& series) const;
  void NoteLoads(const Loads& loads, Time now);
  std::size_t Forget(Time now);
  void Coarsen();

  const std::size_t most_bytes_;
  mutable std::mutex mutex_;  // Guards the rest.
  Time step_ = 60;
  Time latest_ = 0;
  std::map<std::string, std::vector<Series>, std::less<>> by_node_;
  std::deque<Minute> minutes_;
  std::map<std::string, Time> groups_;  // With the last minute that points to each.
};

}  // namespace xpuview::console
