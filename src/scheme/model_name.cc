#include "scheme/model_name.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace xpuview::scheme {
namespace {

// Cloud labels whose driver's name is not just the same words in capitals.
constexpr auto kCloudNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"tesla-a100", "NVIDIA A100-SXM4-40GB"},
    {"a100-80gb", "NVIDIA A100-SXM4-80GB"},
    {"h100-80gb", "NVIDIA H100 80GB HBM3"},
    {"h100-mega-80gb", "NVIDIA H100 80GB HBM3"},
    {"h200-141gb", "NVIDIA H200"},
    {"k80", "Tesla K80"},
    {"m60", "Tesla M60"},
    {"p4", "Tesla P4"},
    {"p100", "Tesla P100"},
    {"t4", "Tesla T4"},
    {"v100", "Tesla V100"},
});

// In GiB, for models that come in one size and do not have it in their name.
constexpr auto kSizes = std::to_array<std::pair<std::string_view, std::int64_t>>({
    {"Ascend 310P", 24},      {"Ascend 310P3", 24},    {"Ascend 910A", 32},    {"Ascend 910B2", 64},
    {"Ascend 910B3", 64},     {"Ascend 910B4", 32},    {"Ascend 910B4-1", 64}, {"Ascend 910C", 64},
    {"NVIDIA A10", 24},       {"NVIDIA A10G", 24},     {"NVIDIA A16", 16},     {"NVIDIA A2", 16},
    {"NVIDIA A30", 24},       {"NVIDIA A40", 48},      {"NVIDIA H20", 96},     {"NVIDIA H200", 141},
    {"NVIDIA H100 PCIe", 80}, {"NVIDIA H100 NVL", 94}, {"NVIDIA H800", 80},    {"NVIDIA L20", 48},
    {"NVIDIA L4", 24},        {"NVIDIA L40", 48},      {"NVIDIA L40S", 48},    {"Tesla P4", 8},
    {"Tesla P40", 24},        {"Tesla T4", 16},
});

// The driver writes dashes around these (A100-SXM4-80GB) and spaces elsewhere. Labels cannot hold
// spaces, so they have dashes throughout.
bool IsFormFactor(std::string_view word) { return word.starts_with("SXM") || word == "PCIE"; }

std::string NvidiaName(std::string_view reported) {
  std::string dashed(reported);
  std::replace(dashed.begin(), dashed.end(), ' ', '-');
  std::vector<std::string_view> words = Split(dashed, '-');
  // HAMi puts the vendor before a name that may start with it, or that never had it.
  if (words.size() > 2 && words[0] == "NVIDIA" &&
      (words[1] == "NVIDIA" || words[1] == "Tesla" || words[1] == "Quadro")) {
    words.erase(words.begin());
  }
  std::string name(words[0]);
  for (std::size_t i = 1; i < words.size(); ++i) {
    name += IsFormFactor(words[i]) || IsFormFactor(words[i - 1]) ? '-' : ' ';
    name += words[i];
  }
  return name;
}

}  // namespace

std::string CloudModelName(std::string_view label) {
  const std::string lower = Lowercase(label);
  std::string_view name = lower;
  ConsumePrefix(name, "nvidia-");
  if (name != "tesla-a100") ConsumePrefix(name, "tesla-");
  for (const auto& [known, spelling] : kCloudNames) {
    if (known == name) return std::string(spelling);
  }
  std::string spelling = "NVIDIA ";
  for (const char c : name) {
    spelling += c == '-' ? ' ' : c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  }
  return spelling;
}

std::string ModelName(std::string_view reported) {
  if (reported.starts_with("nvidia-")) return CloudModelName(reported);
  ConsumeSuffix(reported, "-SHARED");
  reported = reported.substr(0, reported.find("-MIG-"));
  // Older drivers leave out the brand.
  if (reported.starts_with("A100-")) return NvidiaName("NVIDIA-" + std::string(reported));
  for (const std::string_view brand : {"NVIDIA", "Tesla", "Quadro"}) {
    if (reported.starts_with(brand)) return NvidiaName(reported);
  }
  if (std::string_view chip = reported; ConsumePrefix(chip, "Ascend") && !chip.empty()) {
    return "Ascend " + std::string(Trim(chip));
  }
  std::string name(reported);
  if (!name.starts_with("AMD")) return name;
  std::replace(name.begin(), name.end(), '_', ' ');
  // The form factor is in some records of a card and not in others.
  if (name.ends_with(" OAM")) name.resize(name.size() - std::string_view(" OAM").size());
  return name;
}

std::optional<std::int64_t> NominalMemory(std::string_view model) {
  constexpr std::int64_t kGibibyte = std::int64_t{1} << 30;
  constexpr std::int64_t kMostGibibytes = 4096;
  if (const std::size_t unit = model.find("GB", 1);
      unit != std::string_view::npos && IsDigit(model[unit - 1])) {
    const std::size_t start = model.find_last_not_of("0123456789", unit - 1) + 1;
    const std::int64_t size = ParseInt(model.substr(start, unit - start)).value_or(0);
    if (size > 0 && size <= kMostGibibytes) return size * kGibibyte;
  }
  for (const auto& [name, size] : kSizes) {
    if (name == model) return size * kGibibyte;
  }
  return std::nullopt;
}

}  // namespace xpuview::scheme
