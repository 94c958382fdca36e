#include "scheme/hardware.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "scheme/mig_profile.h"
#include "scheme/model_name.h"
#include "scheme/tally.h"
#include "scheme/vendors.h"

namespace xpuview::scheme {
namespace {

// `46068`, `46068MiB`, `64G` or `64GB`. A bare number is MiB, or in old releases bytes.
std::optional<std::int64_t> ParseMemory(std::string_view text) {
  constexpr std::int64_t kMostMebibytes = std::int64_t{1} << 24;
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::int64_t number = ParseInt(text.substr(0, digits)).value_or(0);
  const std::string_view unit = text.substr(digits);
  if (number <= 0 || number > kMostMebibytes * kMebibyte) return std::nullopt;
  if (number > kMostMebibytes) return unit.empty() ? std::optional(number) : std::nullopt;
  if (unit.empty() || unit == "MiB" || unit == "Mi" || unit == "MB") return number * kMebibyte;
  if (unit == "G" || unit == "GB" || unit == "Gi" || unit == "GiB") return number * kMebibyte << 10;
  return std::nullopt;
}

std::string NvidiaModel(const StringMap& labels) {
  for (const std::string_view key : {"nvidia.com/gpu.product", "aliyun.accelerator/nvidia_name"}) {
    if (!labels.Get(key).empty()) return ModelName(labels.Get(key));
  }
  if (const std::string_view vendor = labels.Get("node.koordinator.sh/gpu-vendor");
      (vendor.empty() || vendor == "nvidia") && labels.Find("node.koordinator.sh/gpu-model")) {
    return ModelName(labels.Get("node.koordinator.sh/gpu-model"));
  }
  for (const std::string_view key :
       {"karpenter.k8s.aws/instance-gpu-", "eks.amazonaws.com/instance-gpu-",
        "karpenter.azure.com/sku-gpu-"}) {
    const std::string_view name = labels.Get(fmt::format("{}name", key));
    if (name.empty()) continue;
    const std::string_view maker = labels.Get(fmt::format("{}manufacturer", key));
    if (maker.empty() || maker == "nvidia") return CloudModelName(name);
  }
  for (const std::string_view key :
       {"cloud.google.com/gke-accelerator", "k8s.amazonaws.com/accelerator"}) {
    if (labels.Get(key).starts_with("nvidia-")) return CloudModelName(labels.Get(key));
  }
  return {};
}

std::optional<std::int64_t> NvidiaMemory(const StringMap& labels) {
  for (const std::string_view key :
       {"nvidia.com/gpu.memory", "aliyun.accelerator/nvidia_mem",
        "karpenter.k8s.aws/instance-gpu-memory", "eks.amazonaws.com/instance-gpu-memory"}) {
    // Under MIG `single`, the feature labels describe an instance.
    if (key.starts_with("nvidia") && Contains(labels.Get("nvidia.com/gpu.product"), "-MIG-")) {
      continue;
    }
    if (const auto bytes = ParseMemory(labels.Get(key))) return bytes;
  }
  return std::nullopt;
}

std::string_view TableLabel(const Node& node, std::string_view vendor,
                            std::string_view PlainResource::*which) {
  for (const PlainResource& resource : PlainResources()) {
    if (resource.vendor != vendor || (resource.*which).empty()) continue;
    return vendor == "amd" ? AmdLabel(node, resource.*which).value
                           : node.meta.labels.Get(resource.*which);
  }
  return {};
}

}  // namespace

std::string LabelledModel(const Node& node, std::string_view vendor) {
  const StringMap& labels = node.meta.labels;
  if (vendor == "nvidia") return NvidiaModel(labels);
  if (vendor == "aws") return NeuronModel(labels.Get("node.kubernetes.io/instance-type"));
  if (vendor == "ascend") return AscendModel(labels.Get("node.kubernetes.io/npu.chip.name"));
  return ModelName(TableLabel(node, vendor, &PlainResource::model_label));
}

std::string_view LabelledSpelling(const Node& node, std::string_view model) {
  if (model.empty()) return {};
  std::string_view spelling;
  for (const auto& [key, value] : node.meta.labels.Entries()) {
    if (value.empty() || IsDigit(value[0]) || value == "true" || !ReadsLabel(key)) continue;
    if (ModelName(value) == model || CloudModelName(value) == model) spelling = value;
    if (!spelling.empty() && key == "nvidia.com/gpu.product") break;
  }
  return spelling;
}

std::string LabelledDriverVersion(const Node& node, std::string_view vendor) {
  const StringMap& labels = node.meta.labels;
  if (vendor == "amd") return std::string(AmdLabel(node, "amd.com/gpu.driver-version").value);
  if (vendor == "ascend") return std::string(labels.Get("huawei.com/driver.version"));
  if (vendor != "nvidia") return {};
  for (const std::string_view key :
       {"nvidia.com/cuda.driver-version.full", "node.koordinator.sh/gpu-driver-version"}) {
    if (!labels.Get(key).empty()) return std::string(labels.Get(key));
  }
  std::vector<std::string> parts;
  for (const std::string_view part : {"major", "minor", "rev"}) {
    const std::string_view value = labels.Get(fmt::format("nvidia.com/cuda.driver.{}", part));
    if (value.empty()) break;
    parts.emplace_back(value);
  }
  return Join(parts, ".");
}

std::optional<std::int64_t> LabelledMemory(const Node& node, std::string_view vendor) {
  if (vendor == "nvidia") return NvidiaMemory(node.meta.labels);
  if (vendor == "ascend") return ParseMemory(node.meta.labels.Get("mind-cluster/npu-chip-memory"));
  return ParseMemory(TableLabel(node, vendor, &PlainResource::memory_label));
}

CountedLabel AmdLabel(const Node& node, std::string_view key) {
  CountedLabel label;
  bool several = false;
  for (auto [name, value] : node.meta.labels.Entries()) {
    ConsumePrefix(name, "beta.");
    if (!ConsumePrefix(name, key) || (!name.empty() && !ConsumePrefix(name, "."))) continue;
    const std::string_view said = name.empty() ? value : name;
    several |= !label.value.empty() && label.value != said;
    label.value = said;
    if (!name.empty()) label.count = ParseInt(value);
  }
  return several ? CountedLabel() : label;
}

std::string NeuronModel(std::string_view instance_type) {
  const std::string_view family = instance_type.substr(0, 4);
  const bool trains = family.starts_with("trn");
  if (family.size() < 4 || !IsDigit(family[3]) || (!trains && !family.starts_with("inf"))) {
    return {};
  }
  return fmt::format("AWS {}{}", trains ? "Trainium" : "Inferentia",
                     family[3] == '1' ? "" : family.substr(3));
}

std::string AscendModel(std::string_view chip) {
  ConsumePrefix(chip, "Ascend");
  return chip.empty() ? "" : ModelName(fmt::format("Ascend{}", chip));
}

bool ReadsLabel(std::string_view key) {
  // Each prefix, with the ends that may follow it between spaces.
  constexpr auto kKeys = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"", " type servertype accelerator ack.node.gpu.schedule mx-consumer-cim "},
      {"aliyun.accelerator/nvidia_", " name mem count "},
      {"amd.com/", " compute-memory-partition gpu.compute-memory-partition "},
      {"cloud.google.com/gke-",
       " accelerator max-shared-clients-per-gpu gpu-sharing-strategy gpu-partition-size "},
      {"eks.amazonaws.com/instance-gpu-", " name manufacturer count memory "},
      {"gpu.intel.com/", " device.count millicores gpu-numbers cards "},
      {"huawei.com/", " scheduler.chip1softsharedev.enable "},
      {"k8s.amazonaws.com/", " accelerator "},
      {"karpenter.azure.com/sku-gpu-", " name manufacturer count "},
      {"karpenter.k8s.aws/instance-gpu-", " name manufacturer count memory "},
      {"mind-cluster/", " npu-chip-memory "},
      {"node.koordinator.sh/gpu-", " model vendor "},
      {"node.kubernetes.io/", " instance-type npu.chip.name "},
      {"nvidia.com/", " gpu.replicas gpu.sharing-strategy gpu.present mig.strategy "},
  });
  for (const auto& [prefix, ends] : kKeys) {
    if (key.starts_with(prefix) && Contains(ends, fmt::format(" {} ", key.substr(prefix.size())))) {
      return true;
    }
  }
  // These have a value in the key.
  std::string_view rest = key;
  if (ConsumePrefix(rest, "nvidia.com/mig-")) {
    return rest.ends_with(".replicas") && ParseMigProfile(rest, "");
  }
  if (key.starts_with("gpu.intel.com/device-id.")) return key.ends_with(".count");
  ConsumePrefix(rest, "beta.");
  for (const std::string_view amd :
       {"amd.com/gpu.product-name", "amd.com/gpu.vram", "amd.com/gpu.device-id"}) {
    if (rest.starts_with(amd)) return true;
  }
  const auto plain = PlainResources();
  return std::any_of(plain.begin(), plain.end(), [&](const PlainResource& resource) {
    return key == resource.model_label || key == resource.memory_label ||
           key == fmt::format("{}.count", resource.name);
  });
}

}  // namespace xpuview::scheme
