// Which keys and resources HAMi uses for each vendor.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "scheme/hami.h"
#include "scheme/schemes.h"

namespace xpuview::scheme {
namespace hami {
namespace {

const std::vector<Layout>& FixedLayouts() {
  using enum Listing;
  // clang-format off
  static const std::vector<Layout> kLayouts = {
    {"nvidia", kRegister, "hami.io/node-nvidia-register", "hami.io/vgpu-devices-allocated",
     "nvidia.com/gpu", "nvidia.com/gpumem", "nvidia.com/gpucores"},
    {"nvidia", kRegister, "4pd.io/node-nvidia-register", "4pd.io/vgpu-ids-new",
     "nvidia.com/gpu", "nvidia.com/gpumem", "nvidia.com/gpucores"},
    {"nvidia", kRegister, "volcano.sh/node-vgpu-register", "volcano.sh/vgpu-ids-new",
     "volcano.sh/vgpu-number", "volcano.sh/vgpu-memory", "volcano.sh/vgpu-cores", 1, 100,
     "volcano-vgpu", "nvidia.com/gpu"},
    {"amd", kRegister, "hami.io/node-amd-register", "hami.io/amd-devices-allocated",
     "amd.com/gpu", "amd.com/gpumem", "amd.com/gpucores"},
    {"biren", kRegister, "hami.io/node-biren-register", "hami.io/Biren-devices-allocated",
     "birentech.com/gpu"},
    {"vastai", kRegister, "hami.io/node-va-register", "hami.io/Vastai-devices-allocated",
     "vastaitech.com/va"},
    {"hygon", kRegister, "hami.io/node-dcu-register", "hami.io/dcu-devices-allocated",
     "hygon.com/dcunum", "hygon.com/dcumem", "hygon.com/dcucores"},
    {"kunlunxin", kRegister, "hami.io/node-register-xpu", "hami.io/xpu-devices-allocated",
     "kunlunxin.com/vxpu", "kunlunxin.com/vxpu-memory"},
    {"metax", kMetax, "metax-tech.com/node-gpu-devices", "hami.io/metax-sgpu-devices-allocated",
     "metax-tech.com/sgpu", "metax-tech.com/vmemory", "metax-tech.com/vcore", 1024},
    {"enflame", kEnflame, "enflame.com/gcu-drs-capacity", "hami.io/enflame-vgpu-devices-allocated",
     "enflame.com/drs-gcu", "enflame.com/gcu-memory", "enflame.com/gcu-core", 1, 100,
     "hami", "enflame.com/gcu"},
    {"mthreads", kCores, "mthreads", "hami.io/mthreads-vgpu-devices-allocated",
     "mthreads.com/vgpu", "mthreads.com/sgpu-memory", "mthreads.com/sgpu-core", 512, 16},
    {"kunlunxin", kCount, "kunlun", "hami.io/kunlun-allocated", "kunlunxin.com/xpu"},
    {"metax", kCount, "metax", "hami.io/metax-gpu-devices-allocated", "metax-tech.com/gpu"},
    {"enflame", kCount, "GCU", "hami.io/enflame-gcu-devices-allocated", "enflame.com/gcu"},
  };
  // clang-format on
  return kLayouts;
}

// The configured word of `hami.io/node-WORD-register` or `hami.io/node-register-WORD`.
std::string_view WordOf(std::string_view key) {
  if (!ConsumePrefix(key, "hami.io/node-")) return {};
  return ConsumePrefix(key, "register-") || ConsumeSuffix(key, "-register") ? key : "";
}

// Ascend's and Iluvatar's keys have the chip's name in them, and so have their resources.
Layout WordedLayout(const Tally& tally, std::string_view key, std::string_view word) {
  Layout layout{.node_key = std::string(key),
                .pod_key = fmt::format("hami.io/{}-devices-allocated", word)};
  const std::string ascend = fmt::format("huawei.com/{}", word);
  if (word.starts_with("Ascend") || tally.Advertises(ascend)) {
    layout.vendor = "ascend";
    layout.count = ascend;
    layout.memory = ascend + "-memory";
    layout.cores = ascend + "-core";
    return layout;
  }
  const std::string iluvatar = fmt::format("iluvatar.ai/{}", word);
  if (word.starts_with("BI-") || word.starts_with("MR-") || tally.Advertises(iluvatar + "-vgpu")) {
    layout.vendor = "iluvatar";
    layout.count = iluvatar + "-vgpu";
    layout.memory = iluvatar + ".vMem";
    layout.cores = iluvatar + ".vCore";
    layout.memory_unit = 256;
    return layout;
  }
  layout.vendor = Lowercase(word);
  return layout;
}

// Cambricon's resources may have the model in their names: cambricon.com/mlu370.smlu.vcore.
std::optional<Layout> CambriconLayout(std::string_view resource) {
  if (!resource.starts_with("cambricon.com/") || !ConsumeSuffix(resource, ".smlu.vcore")) {
    return std::nullopt;
  }
  return Layout{"cambricon",
                Listing::kCores,
                "cambricon-mlu",
                "hami.io/cambricon-mlu-devices-allocated",
                "cambricon.com/vmlu",
                fmt::format("{}.smlu.vmemory", resource),
                fmt::format("{}.smlu.vcore", resource),
                256};
}

bool AnyPodHas(const Tally& tally, std::string_view key) {
  return std::any_of(tally.pods().begin(), tally.pods().end(),
                     [&](const Pod* pod) { return pod->meta.annotations.Find(key).has_value(); });
}

bool IsTaken(const std::vector<Layout>& layouts, const Layout& layout) {
  return std::any_of(layouts.begin(), layouts.end(),
                     [&](const Layout& other) { return other.count == layout.count; });
}

bool IsPodRecord(std::string_view key) {
  return (key.starts_with("hami.io/") && key.ends_with("-allocated")) ||
         key == "4pd.io/vgpu-ids-new" || key == "volcano.sh/vgpu-ids-new";
}

}  // namespace

std::vector<Layout> LayoutsOn(const Tally& tally) {
  const StringMap& notes = tally.node().meta.annotations;
  const std::vector<Layout>& fixed = FixedLayouts();
  const bool any_record = std::any_of(tally.pods().begin(), tally.pods().end(),
                                      [](const Pod* pod) { return HasHamiRecord(*pod); });
  std::vector<Layout> layouts;
  for (const Layout& layout : fixed) {
    const bool listed = layout.listing == Listing::kCores ? tally.Advertises(layout.cores)
                                                          : notes.Find(layout.node_key).has_value();
    if (listed) layouts.push_back(layout);
  }
  for (const auto& entry : notes.Entries()) {
    const bool is_fixed = std::any_of(fixed.begin(), fixed.end(), [&](const Layout& layout) {
      return layout.node_key == entry.first;
    });
    if (const std::string_view word = WordOf(entry.first); !is_fixed && !word.empty()) {
      layouts.push_back(WordedLayout(tally, entry.first, word));
    }
  }
  for (const auto& [resource, amount] : tally.node().capacity) {
    if (auto layout = CambriconLayout(resource); layout && !amount.IsZero()) {
      layouts.push_back(std::move(*layout));
    }
  }
  // Whole cards need no register. For the others, a pod's record shows that one is missing.
  for (const Layout& layout : fixed) {
    if (any_record && !IsTaken(layouts, layout) && AnyPodHas(tally, layout.pod_key)) {
      layouts.push_back(layout);
    }
  }
  for (const std::string& resource : any_record ? tally.Unclaimed() : std::vector<std::string>()) {
    if (!resource.starts_with("huawei.com/")) continue;
    const std::string_view word = WithoutDomain(resource);
    Layout layout = WordedLayout(tally, fmt::format("hami.io/node-register-{}", word), word);
    if (!IsTaken(layouts, layout) && AnyPodHas(tally, layout.pod_key)) {
      layouts.push_back(std::move(layout));
    }
  }
  return layouts;
}

std::optional<std::int64_t> IndexInId(std::string_view id, std::string_view node) {
  if (!ConsumePrefix(id, node) || !id.starts_with('-')) return std::nullopt;
  const std::optional<std::int64_t> index = ParseInt(id.substr(id.rfind('-') + 1));
  return index < kMostCards ? index : std::nullopt;
}

}  // namespace hami

bool IsHamiAnnotation(std::string_view key) {
  if (key.starts_with("hami.io/")) {
    return !hami::WordOf(key).empty() || hami::IsPodRecord(key) || key == "hami.io/vgpu-node" ||
           key == "hami.io/device-cordon" || key == hami::kMigRecord;
  }
  if (key.starts_with("4pd.io/") || key.starts_with("volcano.sh/")) {
    return key.ends_with("-register") || hami::IsPodRecord(key) || key.ends_with("/vgpu-node");
  }
  return key == hami::kSoftSliceMode || key == "metax-tech.com/node-gpu-devices" ||
         key == "enflame.com/gcu-drs-capacity";
}

bool HasHamiRecord(const Pod& pod) {
  if (pod.meta.annotations.empty()) return false;
  const std::vector<StringMap::Entry> notes = pod.meta.annotations.Entries();
  return std::any_of(notes.begin(), notes.end(), [](const StringMap::Entry& note) {
    return hami::IsPodRecord(note.first) && Contains(note.second, ",");
  });
}

std::string_view HamiReservedNode(const Pod& pod) {
  for (const std::string_view key :
       {"hami.io/vgpu-node", "4pd.io/vgpu-node", "volcano.sh/vgpu-node"}) {
    if (const auto node = pod.meta.annotations.Find(key)) return *node;
  }
  return {};
}

}  // namespace xpuview::scheme
