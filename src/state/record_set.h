#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/records.h"

namespace xpuview::state {

using SharedRecord = std::shared_ptr<const Record>;

// Unique among workloads.
std::string WorkloadKey(std::string_view api_version, std::string_view kind,
                        std::string_view namespace_name, std::string_view name);
// Unique among all records, which it orders by kind first.
std::string RecordKey(const Record& record);

// Records in the order of their keys. A copy is cheap, and shares all that it does not change.
class RecordSet {
 public:
  // `records` are in that order, without repeats.
  explicit RecordSet(std::vector<SharedRecord> records);

  std::vector<SharedRecord> All() const;
  // Null when there is none.
  SharedRecord Find(const std::string& key) const;
  // Those whose keys start so.
  std::vector<const Record*> WithPrefix(const std::string& prefix) const;
  // A null `record` removes the one that has the key.
  void Put(const std::string& key, SharedRecord record);

 private:
  using Chunk = std::vector<SharedRecord>;
  std::size_t ChunkFor(const std::string& key) const;

  std::vector<std::shared_ptr<Chunk>> chunks_;  // None is empty.
};

}  // namespace xpuview::state
