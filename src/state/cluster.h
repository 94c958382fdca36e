#pragma once

#include <array>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "model/records.h"
#include "model/warning.h"

namespace xpuview::state {

using SharedRecord = std::shared_ptr<const Record>;

// How much of a kind was read. A kind that was not listed is unknown, not empty.
enum class Coverage : std::uint8_t { kNone, kPartial, kAll };

// The records that concern one node. Its own may be missing: lists are separate snapshots.
struct NodeIndex {
  const Node* node = nullptr;
  std::vector<const Pod*> pods;  // Unbound ones that reserve there included.
  const ConfigMap* topology = nullptr;
  std::vector<const ResourceSlice*> slices;
  std::vector<const Event*> events;
};

// Where a set of records comes from, and how far it can be trusted.
struct Provenance {
  std::array<Coverage, kKindCount> coverage{};
  std::vector<Warning> warnings;
  Time as_of = 0;

  Coverage& Of(Kind kind) { return coverage[static_cast<std::size_t>(kind)]; }
  Coverage Of(Kind kind) const { return coverage[static_cast<std::size_t>(kind)]; }
};

// An immutable, indexed snapshot. Pointers into it last as long as it does.
class Cluster {
 public:
  // `records` are in the order of their keys within each kind, without repeats.
  Cluster(std::vector<SharedRecord> records, Provenance provenance);

  const Provenance& provenance() const { return provenance_; }
  const std::vector<const Pod*>& pods() const { return pods_; }
  const std::map<std::string_view, NodeIndex>& nodes() const { return nodes_; }
  // Null when no record concerns that node.
  const NodeIndex* FindNode(std::string_view name) const;

 private:
  std::vector<SharedRecord> records_;
  Provenance provenance_;
  std::vector<const Pod*> pods_;
  std::map<std::string_view, NodeIndex> nodes_;
};

}  // namespace xpuview::state
