// The nodes, models and cards that other rows refer to by ID.
#pragma once

#include <map>

#include "ledger/scope.h"

namespace xpuview::ledger {

// Each makes the row if there is none. A card has a row for each description that it has had.
Id NodeId(Writing& writing, std::string_view name);
Id ModelId(Writing& writing, std::string_view vendor, std::string_view model);
Id CardId(Writing& writing, Id node, const Hardware& card);

// Of the table `cards`, in the order in which NextWithCard reads them.
inline constexpr std::string_view kCardColumns =
    "uuid, card_index, vendor, cards.model, raw_model, memory_bytes, driver";
template <typename... Values>
bool NextWithCard(sql::Rows& rows, Hardware& card, Values&... values) {
  return rows.Next(card.uuid, card.index, card.vendor, card.model, card.raw_model,
                   card.memory_bytes, card.driver, values...);
}

struct ModelName {
  std::string vendor;
  std::string model;
};
std::map<Id, ModelName> AllModels(const Scope& scope);

struct NodeName {
  Id id = 0;
  std::string name;
  std::optional<Time> first_held;
};
// All of them, for no names.
std::vector<NodeName> NodesNamed(const Scope& scope, const std::vector<std::string>& names);

// Whether the UUID starts with any of those, in any case, with or without `GPU-`.
bool UuidStartsWith(std::string_view uuid, const std::vector<std::string>& starts);

struct CardOnNode {
  Id node = 0;
  Hardware card;
};
// Every description, on any node, of the cards whose UUIDs start so.
std::vector<CardOnNode> CardsByUuid(const Scope& scope, const std::vector<std::string>& starts);

}  // namespace xpuview::ledger
