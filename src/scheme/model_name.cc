#include "scheme/model_name.h"

#include <algorithm>

#include "base/text.h"

namespace xpuview::scheme {
namespace {

// The driver writes dashes around these (A100-SXM4-80GB) and spaces elsewhere. Labels cannot hold
// spaces, so they have dashes throughout.
bool IsFormFactor(std::string_view word) { return word.starts_with("SXM") || word == "PCIE"; }

std::string NvidiaName(std::string_view reported) {
  ConsumeSuffix(reported, "-SHARED");
  std::string dashed(reported.substr(0, reported.find("-MIG-")));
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

std::string ModelName(std::string_view reported) {
  for (const std::string_view brand : {"NVIDIA", "Tesla", "Quadro"}) {
    if (reported.starts_with(brand)) return NvidiaName(reported);
  }
  if (std::string_view chip = reported; ConsumePrefix(chip, "Ascend") && !chip.empty()) {
    return "Ascend " + std::string(Trim(chip));
  }
  std::string name(reported);
  if (name.starts_with("AMD_")) std::replace(name.begin(), name.end(), '_', ' ');
  return name;
}

std::string NvidiaModel(const Node& node) {
  for (const std::string_view key :
       {"nvidia.com/gpu.product", "aliyun.accelerator/nvidia_name",
        "cloud.google.com/gke-accelerator", "karpenter.k8s.aws/instance-gpu-name",
        "karpenter.azure.com/sku-gpu-name"}) {
    if (const std::string_view name = node.meta.labels.Get(key); !name.empty()) {
      return ModelName(name);
    }
  }
  return {};
}

}  // namespace xpuview::scheme
