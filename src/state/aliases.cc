#include "state/aliases.h"

#include <fmt/core.h>

#include "base/text.h"

namespace xpuview::state {

std::size_t Aliases::NumberOf(std::string_view sort, std::string_view name) {
  auto& numbers = numbers_[sort];
  const auto known = numbers.find(name);
  if (known != numbers.end()) return known->second;
  return numbers.emplace(name, numbers.size() + 1).first->second;
}

// Padded, so that names keep the order in which they were first asked for.
std::string Aliases::Numbered(std::string_view sort, std::string_view name) {
  if (name.empty()) return {};
  if (const auto known = replica_sets_.find(name); sort == "name" && known != replica_sets_.end()) {
    return known->second;
  }
  return fmt::format("{}-{:0{}}", sort, NumberOf(sort, name), sort == "pod" ? 6 : 4);
}

std::string Aliases::Namespace(std::string_view name) {
  for (const std::string_view usual :
       {"default", "kube-system", "kai-resource-reservation", "runai-reservation",
        "kai-scale-adjust", "runai-scale-adjust"}) {
    if (name == usual) return std::string(name);
  }
  return Numbered("namespace", name);
}

std::string Aliases::Address(std::string_view address) {
  if (address.empty()) return {};
  if (IsNode(address)) return Node(address);
  constexpr std::size_t kRangeSize = std::size_t{1} << 17;
  const std::size_t n = NumberOf("address", address);
  if (n >= kRangeSize) return fmt::format("2001:db8::{:x}:{:x}", n >> 16, n & 0xFFFF);
  return fmt::format("198.{}.{}.{}", 18 + (n >> 16), n >> 8 & 0xFF, n & 0xFF);
}

std::string Aliases::Id(std::string_view id) {
  if (id.empty() || IsNode(id)) return Node(id);
  if (const auto index = ParseInt(id); index && id.size() < 4) return std::string(id);
  // HAMi's `NODE-cambricon-mlu-0`.
  for (std::size_t dash = id.rfind('-'); dash != std::string_view::npos && dash > 0;
       dash = id.rfind('-', dash - 1)) {
    if (IsNode(id.substr(0, dash)) && ParseInt(id.substr(id.rfind('-') + 1))) {
      return fmt::format("{}-card{}", Node(id.substr(0, dash)), id.substr(id.rfind('-')));
    }
  }
  const std::string_view prefix =
      id.starts_with("GPU-") || id.starts_with("MIG-") ? id.substr(0, 4) : "";
  return fmt::format("{}00000000-0000-4000-8000-{:012x}", prefix, NumberOf("id", id));
}

void Aliases::NoteReplicaSet(std::string_view name, std::string_view hash) {
  std::string_view deployment = name;
  if (hash.empty() || !ConsumeSuffix(deployment, hash) || !ConsumeSuffix(deployment, "-")) return;
  const std::string stem = Name(deployment);
  replica_sets_.emplace(name, stem + '-' + Name(hash));
}

bool Aliases::IsNode(std::string_view name) const {
  const auto nodes = numbers_.find("node");
  return nodes != numbers_.end() && nodes->second.contains(name);
}

std::string Aliases::Letters(std::string_view word) {
  constexpr std::size_t kLetters = 26;
  std::string alias = "word";
  for (std::size_t n = NumberOf("word", word); n > 0; n /= kLetters) {
    alias += static_cast<char>('a' + n % kLetters);
  }
  return alias;
}

}  // namespace xpuview::state
