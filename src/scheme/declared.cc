// Resources that the settings file declares: other names, equal parts, models and sizes.
#include <algorithm>
#include <deque>
#include <map>

#include "base/text.h"
#include "scheme/model_name.h"
#include "scheme/schemes.h"
#include "scheme/shares.h"

namespace xpuview::scheme {
namespace {

// The built-in name of each declared one.
using Renames = std::map<std::string_view, std::string_view>;

Resources Renamed(const Resources& resources, const Renames& renames) {
  Resources renamed;
  for (const auto& [name, amount] : resources) {
    const auto found = renames.find(name);
    const std::string_view built_in = found != renames.end() ? found->second : name;
    Quantity sum = renamed.Get(built_in);
    renamed.Set(built_in, sum += amount);
  }
  return renamed;
}

Renames RenamesOn(const Node& node, const Catalog& catalog) {
  Renames renames;
  for (const DeclaredResource& declared : catalog.resources) {
    if (!declared.same_as.empty() && catalog.Find(declared.name, node.meta.labels) == &declared) {
      renames[declared.name] = declared.same_as;
    }
  }
  return renames;
}

Pod Renamed(Pod pod, const Renames& renames) {
  pod.requests = Renamed(pod.requests, renames);
  for (Container& container : pod.containers) {
    container.extended = Renamed(container.extended, renames);
  }
  return pod;
}

}  // namespace

Pod UnderBuiltInNames(Pod pod, const Node& node, const Catalog& catalog) {
  return Renamed(std::move(pod), RenamesOn(node, catalog));
}

// The schemes work on copies under the names that they know.
Account CountUnderBuiltInNames(const NodeRecords& records, const ClusterFacts& facts,
                               Counter count) {
  const Renames renames = RenamesOn(*records.node, facts.catalog);
  if (renames.empty()) return count(records, facts);

  Node node = *records.node;
  node.capacity = Renamed(node.capacity, renames);
  node.allocatable = Renamed(node.allocatable, renames);
  NodeRecords translated = records;
  translated.node = &node;
  std::deque<Pod> copies;
  std::map<const Pod*, const Pod*> originals;
  for (const Pod*& pod : translated.pods) {
    const Pod& copy = copies.emplace_back(Renamed(*pod, renames));
    originals[&copy] = std::exchange(pod, &copy);
  }

  Account account = count(translated, facts);
  for (Pool& pool : account.pools) {
    for (Holding& holding : pool.holdings) {
      if (const auto found = originals.find(holding.pod); found != originals.end()) {
        holding.pod = found->second;
      }
    }
    for (const auto& [name, built_in] : renames) {
      if (std::count(pool.resources.begin(), pool.resources.end(), built_in) > 0) {
        AddUnique(pool.resources, name);
      }
    }
  }
  return account;
}

void CountDeclaredParts(Tally& tally) {
  for (const std::string& resource : tally.Unclaimed()) {
    const DeclaredResource* declared = tally.Declared(resource);
    if (declared == nullptr || !declared->units_per_card) continue;
    Pool& pool = tally.AddPool(
        declared->units_per_card == 1 ? kWhole : "shared",
        declared->vendor.empty() ? VendorOfResource(resource, Catalog()) : declared->vendor);
    tally.CountEqualParts(pool, resource, declared->units_per_card,
                          "they are no multiple of the unitsPerCard in the settings file");
  }
}

void DescribeAsDeclared(Account& account, const Node& node, const Catalog& catalog) {
  for (Pool& pool : account.pools) {
    for (const std::string& resource : pool.resources) {
      const DeclaredResource* declared = catalog.Find(resource, node.meta.labels);
      if (declared == nullptr) continue;
      const std::string_view labelled = node.meta.labels.Get(declared->model_label);
      const std::string_view model = labelled.empty() ? declared->model : labelled;
      if (!model.empty()) {
        pool.model = ModelName(model);
        pool.described.reset();
      }
      if (declared->memory_bytes) pool.memory_bytes = declared->memory_bytes;
    }
  }
}

}  // namespace xpuview::scheme
