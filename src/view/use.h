// What can be said of each holder's part in how busy its cards are.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/usage.h"
#include "view/card_gauges.h"
#include "view/nodes.h"

namespace xpuview::view {

// The note of every holder when no source has measured anything.
inline constexpr std::string_view kNoReadings = "there are no readings";

struct Figure {
  std::optional<double> value;
  // It is the whole card's or instance's, which others share. Such figures must not be added up.
  bool is_shared = false;
};

struct Figures {
  Figure busy;
  Figure memory_used_bytes;
  std::optional<double> memory_total_bytes;  // That the used memory is out of.
  std::optional<double> celsius;
  Figure watts;
};

// One holder on one card.
struct CardUse : Figures {
  std::string uuid;
  std::optional<std::int64_t> index;
  Trace trace;       // Of what `busy` measures.
  Trace card_trace;  // If that is the holder's own: the card's, which is never lower.
};

// One holder on all its cards: the mean of busy, the sums of memory and power, the highest
// temperature.
struct Use : Figures {
  std::vector<CardUse> cards;  // Those that are known.
  bool has_all_cards = false;
  std::string note;  // Why a figure is unknown or shared.
};

// `node` has had usage joined. Traces are filled in only if `with_traces`.
Use UseOf(const Holder& holder, const NodeRow& node, const state::Cluster& cluster,
          bool with_traces = false);

}  // namespace xpuview::view
