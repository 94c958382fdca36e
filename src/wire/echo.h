// What a leader tells the other replicas of its agents.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "model/host.h"

namespace xpuview::wire {

// How busy a card, or one of its MIG instances, has been.
struct PeakSeries {
  std::string card;
  std::string instance;
  Time first = 0;
  Time last = 0;
  std::string peaks;  // Two hexadecimal digits for each minute.

  static void ForEachField(auto& it, const auto& field) {
    field("card", it.card);
    field("instance", it.instance);
    field("first", it.first);
    field("last", it.last);
    field("peaks", it.peaks);
  }
};

struct Echo {
  Host host;
  std::vector<std::string> unchanged;  // The collectors whose parts are left out for that reason.
  Milliseconds silence = 0;
  std::vector<PeakSeries> history;
};

// One page of a pass over the agents, by node.
struct EchoPage {
  std::int64_t revision = 0;  // Of the leader's whole fleet, when it was made.
  std::vector<Echo> echoes;
  bool is_last = true;
};

std::string EncodeEchoes(const EchoPage& page);
Result<EchoPage> DecodeEchoes(std::string_view text);

}  // namespace xpuview::wire
