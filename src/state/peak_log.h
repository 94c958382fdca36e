// How busy one node's cards have been by its agent's readings, so that `idle` needs no Prometheus.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/card_sample.h"
#include "wire/echo.h"

namespace xpuview::state {

// Keeps the highest utilisation of each minute for a day, in a byte. Not thread-safe.
class PeakLog {
 public:
  void Note(const std::vector<CardSample>& cards, Time now);
  // Gives the reading and its MIG instances their traces, where they have none.
  void AddTraces(const History& history, CardReading& reading) const;

  // For another replica.
  std::vector<wire::PeakSeries> Export() const;
  // In place of all that it has.
  void Import(const std::vector<wire::PeakSeries>& told);

 private:
  struct Series {
    std::string card;
    std::string instance;
    Time first = 0;  // Of its samples.
    Time last = 0;
    std::vector<std::uint8_t> peaks;  // Up to the minute of the last.
  };
  void Note(std::string_view card, std::string_view instance, std::optional<double> busy, Time now);
  Trace TraceOf(std::string_view card, std::string_view instance, const History& history) const;

  std::vector<Series> series_;
};

}  // namespace xpuview::state
