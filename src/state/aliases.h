#pragma once

#include <map>
#include <string>
#include <string_view>

namespace xpuview::state {

// Made-up names that stand for real ones, the same each time. They are numbered, not hashed, so
// that a guess at a real name cannot be checked against them. Empty text stays empty.
class Aliases {
 public:
  std::string Node(std::string_view name) { return Numbered("node", name); }
  std::string Pod(std::string_view name) { return Numbered("pod", name); }
  std::string Namespace(std::string_view name);
  // Of a workload, queue, claim, container, class or the like, and of a label's value.
  std::string Name(std::string_view name) { return Numbered("name", name); }
  std::string Key(std::string_view key) { return Numbered("key", key); }
  // From the range that is set aside for benchmarks.
  std::string Address(std::string_view address);
  // A UID or a card's ID. `GPU-` and `MIG-` stay, and so does the end of one made from a node's
  // name.
  std::string Id(std::string_view id);

  // Gives a ReplicaSet a name that is still its Deployment's and its template's hash.
  void NoteReplicaSet(std::string_view name, std::string_view hash);
  bool IsNode(std::string_view name) const;

  // For a word among numbers that are parsed.
  std::string Letters(std::string_view word);

 private:
  std::string Numbered(std::string_view sort, std::string_view name);
  std::size_t NumberOf(std::string_view sort, std::string_view name);

  std::map<std::string_view, std::map<std::string, std::size_t, std::less<>>> numbers_;
  std::map<std::string, std::string, std::less<>> replica_sets_;
};

}  // namespace xpuview::state
