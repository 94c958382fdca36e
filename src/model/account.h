// What the schemes derive from one node's records. Absent always means unknown.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/records.h"
#include "model/warning.h"

namespace xpuview {

// Sums in which one unknown term makes the result unknown.
template <typename Number>
void Accumulate(std::optional<Number>& sum, std::optional<Number> term) {
  sum = sum && term ? std::optional(*sum + *term) : std::nullopt;
}

// A physical card that a scheme's records tell apart from the others.
struct Card {
  std::string id;  // As the scheme names it: an index or a UUID.
  std::optional<bool> healthy;
  // In the scheme's own units, like a holding's amounts; 0 where it does not divide that.
  double memory = 0;
  double compute = 0;
};

// A pod's reservation of cards.
struct Holding {
  const Pod* pod = nullptr;
  std::string card;             // Empty when no source says which.
  std::optional<double> share;  // In cards. Above 1 only for several whole cards.
  double memory = 0;
  double compute = 0;
};

// How the cards of a topology node are wired, by index.
struct Links {
  std::vector<std::vector<std::string>> types;
  std::vector<std::vector<double>> bandwidths;
};

// Cards of one node that one scheme hands out. No card is in two pools.
struct Pool {
  std::string scheme;
  std::string vendor;
  std::vector<std::string> models;
  std::vector<std::string> resources;  // The names under which pods ask for them.

  std::optional<std::int64_t> total;
  std::optional<std::int64_t> unhealthy;
  // Cards that are certainly healthy and wholly unheld, whatever the state of the node.
  std::optional<std::int64_t> unheld;
  bool total_is_estimate = false;
  bool unheld_is_bound = false;  // There may be more.

  std::vector<Holding> holdings;

  // Known to some schemes only.
  std::vector<Card> cards;
  std::optional<double> memory_unit_bytes;
  Links links;
};

struct Account {
  std::vector<Pool> pools;
  std::vector<Warning> warnings;
};

}  // namespace xpuview
