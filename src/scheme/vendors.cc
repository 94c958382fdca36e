#include "scheme/vendors.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "scheme/ascend.h"
#include "scheme/scheme.h"

namespace xpuview::scheme {
namespace {

constexpr auto kPlainResources = std::to_array<PlainResource>({
    {kNvidiaGpu, "nvidia", "nvidia.com/gpu.product", "nvidia.com/gpu.memory"},
    {"amd.com/gpu", "amd", "amd.com/gpu.product-name", "amd.com/gpu.vram"},
    {"aws.amazon.com/neuron", "aws"},
    {"birentech.com/gpu", "biren"},
    {"cambricon.com/mlu", "cambricon", "Model"},
    {"enflame.com/gcu", "enflame", "enflame.com/gcu.model", "enflame.com/gcu.memory"},
    {"google.com/tpu", "google", "cloud.google.com/gke-tpu-accelerator"},
    {"gpu.intel.com/i915", "intel", "gpu.intel.com/product"},
    {"gpu.intel.com/xe", "intel", "gpu.intel.com/product"},
    {"habana.ai/gaudi", "habana"},
    {"hygon.com/dcu", "hygon", "hygon.com/dcu.name", "hygon.com/dcu.vram"},
    {"iluvatar.ai/gpu", "iluvatar", "iluvatar.com/gpu.product", "iluvatar.com/gpu.memory"},
    {"iluvatar.com/gpu", "iluvatar", "iluvatar.com/gpu.product", "iluvatar.com/gpu.memory"},
    {"kunlunxin.com/xpu", "kunlunxin"},
    {"metax-tech.com/gpu", "metax", "metax-tech.com/gpu.product", "metax-tech.com/gpu.memory"},
    {"mthreads.com/gpu", "mthreads"},
    {"npu.intel.com/accel", "intel"},
    {"vastaitech.com/va", "vastai"},
});

constexpr auto kFamilies = std::to_array<Family>({
    {"aliyun.com/gpu", kGpuShare, "nvidia", true},
    {"amd.com/cpx_", "partition", "amd"},
    {"amd.com/dpx_", "partition", "amd"},
    {"amd.com/qpx_", "partition", "amd"},
    {"amd.com/spx_", "partition", "amd"},
    {"amd.com/tpx_", "partition", "amd"},
    {"amd.com/gpu", "hami", "amd", true},
    {"aws.amazon.com/neuron", "neuron", "aws", true},
    {"cambricon.com/mlu", "shared", "cambricon"},
    {"cambricon.com/vmlu", "hami", "cambricon", true},
    {"enflame.com/drs-gcu", "hami", "enflame", true},
    {"enflame.com/gcu", "hami", "enflame", true},
    {"enflame.com/shared-gcu", "shared", "enflame", true},
    {"enflame.com/vgcu", "shared", "enflame", true},
    {"huawei.com/Ascend", "hami", "ascend"},
    {"huawei.com/npu-core", "vnpu", "ascend"},
    {"hygon.com/dcu", "hami", "hygon"},
    {"iluvatar.ai/BI-", "hami", "iluvatar"},
    {"iluvatar.ai/MR-", "hami", "iluvatar"},
    {"iluvatar.ai/v", "hami", "iluvatar", true},
    {"koordinator.sh/gpu", "koordinator", "nvidia", true},
    {"kunlunxin.com/vxpu", "hami", "kunlunxin"},
    {"metax-tech.com/sgpu", "hami", "metax"},
    {"metax-tech.com/vcore", "hami", "metax", true},
    {"metax-tech.com/vmemory", "hami", "metax", true},
    {"mthreads.com/sgpu-", "hami", "mthreads"},
    {"mthreads.com/vgpu", "hami", "mthreads"},
    {"nvidia.com/gpu", "hami", "nvidia", true},
    {"nvidia.com/mig-", "mig", "nvidia", true},
    {"volcano.sh/gpu-", "volcano-vgpu", "nvidia", true},
    {"volcano.sh/vgpu-", "volcano-vgpu", "nvidia", true},
});

std::string_view BuiltInVendor(std::string_view resource) {
  if (const PlainResource* plain = FindPlainResource(resource)) return plain->vendor;
  if (const Family* family = FamilyOf(resource)) return family->vendor;
  return ascend::ParseUnit(resource) ? "ascend" : "";
}

}  // namespace

std::span<const PlainResource> PlainResources() { return kPlainResources; }

const PlainResource* FindPlainResource(std::string_view name) {
  const auto* found = std::find_if(kPlainResources.begin(), kPlainResources.end(),
                                   [&](const PlainResource& known) { return known.name == name; });
  return found != kPlainResources.end() ? found : nullptr;
}

const Family* FamilyOf(std::string_view resource) {
  const auto* family = std::find_if(kFamilies.begin(), kFamilies.end(), [&](const Family& known) {
    return resource.starts_with(known.prefix);
  });
  return family != kFamilies.end() ? family : nullptr;
}

std::string VendorOfResource(std::string_view name, const Catalog& catalog) {
  for (const DeclaredResource& declared : catalog.resources) {
    if (declared.name != name) continue;
    if (!declared.vendor.empty()) return declared.vendor;
    if (!declared.same_as.empty()) return std::string(BuiltInVendor(declared.same_as));
  }
  return std::string(BuiltInVendor(name));
}

// Drivers are named like gpu.nvidia.com: what they drive, and then whose it is.
std::string VendorOfDriver(std::string_view driver, const Catalog& catalog) {
  for (const DeclaredDriver& declared : catalog.drivers) {
    if (declared.name == driver) return declared.vendor;
  }
  if (driver == "hami-core-gpu.project-hami.io") return "nvidia";
  if (driver == "gaudi.intel.com") return "habana";
  const std::vector<std::string_view> words = Split(driver, '.');
  const auto kinds = {"gpu", "npu", "tpu", "gaudi", "neuron", "mlu", "dcu", "gcu", "xpu"};
  if (words.size() < 3 || std::count(kinds.begin(), kinds.end(), words[0]) == 0) return {};
  const std::string_view company = words[words.size() - 2];
  if (company == "huawei") return "ascend";
  return std::string(company == "metax-tech" ? "metax" : company);
}

std::string_view DriverOfClass(std::string_view class_name, const ClusterFacts& facts) {
  if (const auto found = facts.classes.find(class_name);
      found != facts.classes.end() && !found->second->driver.empty()) {
    return found->second->driver;
  }
  if (class_name == "mig.nvidia.com" || class_name == "vfio.gpu.nvidia.com") {
    return "gpu.nvidia.com";
  }
  // A driver's own classes are named after it, which takes a domain.
  return std::count(class_name.begin(), class_name.end(), '.') > 0 ? class_name : "";
}

std::string_view ClassOfResource(std::string_view name, const ClusterFacts& facts) {
  if (ConsumePrefix(name, "deviceclass.resource.kubernetes.io/")) return name;
  for (const auto& [class_name, device_class] : facts.classes) {
    if (device_class->extended_resource == name) return class_name;
  }
  return {};
}

}  // namespace xpuview::scheme
