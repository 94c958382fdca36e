#include "ledger/catalog.h"

#include "base/text.h"

namespace xpuview::ledger {
namespace {

std::string UuidKey(std::string_view uuid) {
  std::string key = Lowercase(uuid);
  return key.starts_with("gpu-") ? key.substr(4) : key;
}

}  // namespace

Id NodeId(Writing& writing, std::string_view name) {
  if (const auto found = writing.db.Number("SELECT id FROM nodes WHERE cluster = $1 AND name = $2",
                                           writing.cluster, name)) {
    return *found;
  }
  const Id id = writing.NewId();
  writing.db.Run(
      "INSERT INTO nodes (id, cluster, name, uid, is_present, expected, counts_units) "
      "VALUES ($1, $2, $3, '', 0, 0, 0)",
      id, writing.cluster, name);
  return id;
}

Id ModelId(Writing& writing, std::string_view vendor, std::string_view model) {
  if (const auto found = writing.db.Number(
          "SELECT id FROM models WHERE cluster = $1 AND vendor = $2 AND model = $3",
          writing.cluster, vendor, model)) {
    return *found;
  }
  const Id id = writing.NewId();
  writing.db.Run("INSERT INTO models (id, cluster, vendor, model) VALUES ($1, $2, $3, $4)", id,
                 writing.cluster, vendor, model);
  return id;
}

Id CardId(Writing& writing, Id node, const Hardware& card) {
  static const std::string text =
      fmt::format("SELECT {}, id FROM cards WHERE node = $1 AND uuid = $2", kCardColumns);
  Id id = 0;
  Hardware stored;
  for (sql::Rows rows = writing.db.Query(text, node, card.uuid); NextWithCard(rows, stored, id);) {
    if (stored == card) return id;
  }
  id = writing.NewId();
  writing.db.Run(
      "INSERT INTO cards (id, cluster, node, uuid_key, uuid, card_index, vendor, model, raw_model, "
      "memory_bytes, driver) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
      id, writing.cluster, node, UuidKey(card.uuid), card.uuid, card.index, card.vendor, card.model,
      card.raw_model, card.memory_bytes, card.driver);
  return id;
}

std::map<Id, ModelName> AllModels(const Scope& scope) {
  std::map<Id, ModelName> models;
  sql::Rows rows =
      scope.db.Query("SELECT id, vendor, model FROM models WHERE cluster = $1", scope.cluster);
  Id id = 0;
  for (ModelName name; rows.Next(id, name.vendor, name.model);) models[id] = name;
  return models;
}

std::vector<NodeName> NodesNamed(const Scope& scope, const std::vector<std::string>& names) {
  std::vector<NodeName> nodes;
  const auto take = [&](sql::Rows rows) {
    for (NodeName node; rows.Next(node.id, node.name, node.first_held);) nodes.push_back(node);
  };
  if (names.empty()) {
    take(scope.db.Query("SELECT id, name, first_held FROM nodes WHERE cluster = $1 ORDER BY id",
                        scope.cluster));
  }
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (std::find(names.begin(), name, *name) != name) continue;
    take(scope.db.Query("SELECT id, name, first_held FROM nodes WHERE cluster = $1 AND name = $2",
                        scope.cluster, *name));
  }
  return nodes;
}

bool UuidStartsWith(std::string_view uuid, const std::vector<std::string>& starts) {
  const std::string key = UuidKey(uuid);
  return !uuid.empty() && std::any_of(starts.begin(), starts.end(), [&](const std::string& start) {
    return key.starts_with(UuidKey(start));
  });
}

std::vector<CardOnNode> CardsByUuid(const Scope& scope, const std::vector<std::string>& starts) {
  static const std::string text = fmt::format(
      "SELECT {}, node FROM cards WHERE cluster = $1 AND uuid_key >= $2 AND uuid <> '' "
      "ORDER BY uuid_key",
      kCardColumns);
  std::vector<CardOnNode> cards;
  for (const std::string& start : starts) {
    sql::Rows rows = scope.db.Query(text, scope.cluster, UuidKey(start));
    for (CardOnNode found;
         NextWithCard(rows, found.card, found.node) && UuidStartsWith(found.card.uuid, {start});) {
      cards.push_back(found);
    }
  }
  return cards;
}

}  // namespace xpuview::ledger
