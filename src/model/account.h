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

// Sums of shares that differ by less than this are the same.
inline constexpr double kShareNoise = 1e-9;

struct CardReading;
struct CardSample;

// A physical card that a scheme's records tell apart from the others.
struct Card {
  std::string id;  // As the scheme names it: an index or a UUID.
  std::optional<bool> healthy;
  // In the scheme's own units, like a holding's amounts; 0 where it does not divide that.
  double memory = 0;
  double compute = 0;

  std::string uuid;
  std::optional<std::int64_t> index;
  std::string model;                         // Empty for the pool's.
  std::optional<std::int64_t> memory_bytes;  // Absent for the pool's.
  std::optional<std::int64_t> slots;         // How many containers may share it, if that is capped.
  double offered = 1;                        // How much of it its parts add up to.
  bool cordoned = false;
  bool is_cut_on_demand = false;  // Into MIG instances, by HAMi.
  bool withheld = false;          // A server keeps it out of `free` after a fault.
  std::string raw_model;          // As its own record spells it.
  std::string driver_version;
  const CardReading* reading = nullptr;  // Set only where a view has joined usage.
  const CardSample* sample = nullptr;    // Likewise, what the node's agent has.
};

// A reservation of cards by a pod, or by a DRA claim that no pod uses.
struct Holding {
  const Pod* pod = nullptr;     // Null too for a claim's pod that was not read.
  std::string card;             // Empty when no source says which.
  std::optional<double> share;  // In cards. Above 1 only when the card is not named.
  double memory = 0;
  double compute = 0;

  std::optional<std::int64_t> spread;  // The most cards that it may be on, if none is named.
  std::string container;               // Empty unless it is just one container's.
  std::int64_t slots = 1;
  const ResourceClaim* claim = nullptr;
  std::string claim_user;          // The pod's name, as the claim has it.
  std::vector<std::string> parts;  // The IDs of its MIG instances, if its record has them.
  bool is_hard_slice = false;      // One of HAMi's of an Ascend chip, which nothing measures.

  const std::string& Namespace() const {
    return pod != nullptr ? pod->meta.namespace_name : claim->meta.namespace_name;
  }
  const std::string& PodName() const { return pod != nullptr ? pod->meta.name : claim_user; }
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
  std::string driver;                  // Under DRA.
  std::vector<std::string> resources;  // The names under which pods ask for them.

  // Of the cards that have none of their own.
  std::string model;
  std::optional<std::int64_t> memory_bytes;
  std::optional<std::int64_t> described;  // How many of those they are known for, if not all.
  double offered = 1;                     // How much of each its parts add up to.

  std::optional<std::int64_t> total;
  std::optional<std::int64_t> unhealthy;
  std::int64_t most_unhealthy = 0;  // If more, when unhealthy parts may be on so many cards.
  bool total_is_estimate = false;
  bool advertised = true;   // False for cards that are there but cannot be asked for.
  std::vector<Card> cards;  // Those that a record names, which may not be all.
  std::vector<Holding> holdings;

  // Cards that are certainly healthy and wholly unheld, whatever the state of the node.
  std::optional<std::int64_t> unheld;
  bool unheld_is_bound = false;  // There may be more.

  // Known to some schemes only.
  std::optional<double> memory_unit_bytes;
  Links links;

  // Cards that a server keeps out of `free` after a fault, and that may be any of several.
  std::int64_t withheld = 0;
  bool total_is_agents = false;  // Kubernetes gives none.

  // Null when it names no card of the pool.
  const Card* FindCard(std::string_view id) const;
  const std::string& ModelOf(const Card& card) const {
    return card.model.empty() ? model : card.model;
  }
  // Those that are known.
  std::vector<std::string> Models() const;
};

struct Account {
  std::vector<Pool> pools;
  std::vector<Warning> warnings;
};

}  // namespace xpuview
