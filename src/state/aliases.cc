#include "state/aliases.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace xpuview::state {
namespace {

bool IsWordCharacter(char c) {
  return IsLetter(c) || IsDigit(c) || c == '-' || c == '_' || c == '.' || (c & 0x80) != 0;
}

// So many hex digits in a row, but for dashes, are a UUID or a serial number.
bool HasLongHex(std::string_view word) {
  constexpr int kShortestId = 12;
  int run = 0;
  for (const char c : Lowercase(word)) {
    if (c != '-') run = IsDigit(c) || (c >= 'a' && c <= 'f') ? run + 1 : 0;
    if (run >= kShortestId) return true;
  }
  return false;
}

bool IsAddress(std::string_view word) {
  const std::vector<std::string_view> parts = Split(word, '.');
  return parts.size() == 4 && std::all_of(parts.begin(), parts.end(),
                                          [](std::string_view part) { return ParseInt(part); });
}

// Whether the JSON string that starts after `before` is the value of a key such as "id" or
// "migUUID".
bool FollowsIdKey(std::string_view before) {
  if (!ConsumeSuffix(before, "\"")) return false;
  before = Trim(before);
  if (!ConsumeSuffix(before, ":")) return false;
  before = Trim(before);
  const std::string end =
      Lowercase(before.substr(before.size() - std::min<std::size_t>(before.size(), 8)));
  return end.ends_with("\"id\"") || end.ends_with("uuid\"") || end.ends_with("\"ip\"") ||
         end.ends_with("serial\"");
}

}  // namespace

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

std::string Aliases::Word(std::string_view word, bool is_id) {
  if (IsAddress(word)) return Address(word);
  return is_id || HasLongHex(word) || (IsNode(word) && !ParseInt(word)) ? Id(word)
                                                                        : std::string(word);
}

std::string Aliases::Record(std::string_view text) {
  const bool is_json = Trim(text).starts_with('[') || Trim(text).starts_with('{');
  std::string out;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view before = text.substr(0, at);
    const bool is_value = is_json && FollowsIdKey(before) && text[at] != '"';
    std::size_t end = at;
    while (end < text.size() && (is_value ? text[end] != '"' : IsWordCharacter(text[end]))) ++end;
    if (end == at) {
      out += text[at++];
      continue;
    }
    // In HAMi's lists, an entry starts with the card's ID.
    const bool starts_entry =
        !is_json && (Trim(before).empty() || before.ends_with(':') || before.ends_with(';'));
    const std::string_view word = text.substr(at, end - at);
    const bool is_device = word.starts_with("Ascend") || word.starts_with("npu-") ||
                           Contains(word, "-vir") || word == "hami-core" || ParseDouble(word);
    out += Word(word, is_value || (starts_entry && !is_device));
    at = end;
  }
  return out;
}

}  // namespace xpuview::state
