#include "state/record_set.h"

#include <fmt/core.h>

#include <algorithm>

namespace xpuview::state {
namespace {

constexpr std::ptrdiff_t kChunkSize = 256;

template <typename Chunk>
auto PlaceOf(Chunk& chunk, const std::string& key) {
  return std::partition_point(chunk.begin(), chunk.end(),
                              [&](const SharedRecord& record) { return RecordKey(*record) < key; });
}

}  // namespace

std::string WorkloadKey(std::string_view api_version, std::string_view kind,
                        std::string_view namespace_name, std::string_view name) {
  return fmt::format("{}/{}/{}/{}", GroupOf(api_version), kind, namespace_name, name);
}

std::string RecordKey(const Record& record) {
  const Meta& meta = MetaOf(record);
  const auto* workload = std::get_if<Workload>(&record);
  return static_cast<char>(record.index()) +
         (workload != nullptr
              ? WorkloadKey(workload->api_version, workload->kind, meta.namespace_name, meta.name)
              : meta.Key());
}

RecordSet::RecordSet(std::vector<SharedRecord> records) {
  const auto end = std::make_move_iterator(records.end());
  for (auto first = std::make_move_iterator(records.begin()); first != end;) {
    const auto last = first + std::min(kChunkSize, end - first);
    chunks_.push_back(std::make_shared<Chunk>(first, last));
    first = last;
  }
}

std::vector<SharedRecord> RecordSet::All() const {
  std::vector<SharedRecord> all;
  for (const auto& chunk : chunks_) all.insert(all.end(), chunk->begin(), chunk->end());
  return all;
}

// The last takes all keys beyond it.
std::size_t RecordSet::ChunkFor(const std::string& key) const {
  return std::partition_point(chunks_.begin(), chunks_.end() - 1,
                              [&](const auto& chunk) { return RecordKey(*chunk->back()) < key; }) -
         chunks_.begin();
}

SharedRecord RecordSet::Find(const std::string& key) const {
  if (chunks_.empty()) return nullptr;
  const Chunk& chunk = *chunks_[ChunkFor(key)];
  const auto at = PlaceOf(chunk, key);
  return at != chunk.end() && RecordKey(**at) == key ? *at : nullptr;
}

std::vector<const Record*> RecordSet::WithPrefix(const std::string& prefix) const {
  std::vector<const Record*> found;
  for (std::size_t i = chunks_.empty() ? 0 : ChunkFor(prefix); i < chunks_.size(); ++i) {
    const Chunk& chunk = *chunks_[i];
    for (auto at = PlaceOf(chunk, prefix); at != chunk.end(); ++at) {
      if (!RecordKey(**at).starts_with(prefix)) return found;
      found.push_back(at->get());
    }
  }
  return found;
}

void RecordSet::Put(const std::string& key, SharedRecord record) {
  if (chunks_.empty()) {
    if (record) chunks_.push_back(std::make_shared<Chunk>(1, std::move(record)));
    return;
  }
  const auto slot = chunks_.begin() + static_cast<std::ptrdiff_t>(ChunkFor(key));
  if (slot->use_count() > 1) *slot = std::make_shared<Chunk>(**slot);
  Chunk& chunk = **slot;
  auto at = PlaceOf(chunk, key);
  if (at != chunk.end() && RecordKey(**at) == key) at = chunk.erase(at);
  if (record) chunk.insert(at, std::move(record));
  if (chunk.empty()) {
    chunks_.erase(slot);
  } else if (std::ssize(chunk) >= 2 * kChunkSize) {
    auto upper = std::make_shared<Chunk>(chunk.begin() + kChunkSize, chunk.end());
    chunk.resize(kChunkSize);
    chunks_.insert(slot + 1, std::move(upper));
  }
}

}  // namespace xpuview::state
