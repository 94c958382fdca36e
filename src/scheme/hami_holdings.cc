// Turns pods' records, or failing those their requests, into shares of the registered cards.
#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "scheme/hami.h"
#include "scheme/mig_profile.h"

namespace xpuview::scheme::hami {
namespace {

double Fraction(double part, double whole) { return whole > 0 ? part / whole : 0; }

const Card* CardOf(const Tally& tally, const Pool& pool, const Layout& layout,
                   std::string_view id) {
  if (layout.listing == Listing::kRegister || layout.listing == Listing::kMetax) {
    return pool.FindCard(id);
  }
  const std::optional<std::int64_t> index = IndexInId(id, tally.node().meta.name);
  return index ? pool.FindCard(std::to_string(*index)) : nullptr;
}

// The pod's MIG instances on that card, together. Absent if its record is garbled. Their IDs, which
// come only once they are made, are added to `ids`.
std::optional<MigInstance> MigInstancesOf(const Pod& pod, const Card& card,
                                          std::vector<std::string>& ids) {
  JsonParser parser;
  const Json record = parser.Parse(pod.meta.annotations.Get(kMigRecord)).value_or(Json());
  MigInstance sum{.most_per_card = 0};
  bool sound = record.IsArray();
  record.ForEachElement([&](Json entry) {
    if (entry["gpuUUID"].StringOrEmpty() != card.id) return;
    const auto instance = ParseMigProfile(entry["profile"].StringOrEmpty(), card.model);
    sound &= instance.has_value();
    sum.compute += instance.value_or(MigInstance()).compute;
    sum.memory += instance.value_or(MigInstance()).memory;
    ++sum.most_per_card;
    if (const auto id = entry["gpuInstanceID"].AsInt()) ids.push_back(std::to_string(*id));
  });
  return sound ? std::optional(sum) : std::nullopt;
}

// The AI cores of the pod's hard slices of that Ascend chip, by their templates: vir05_1c_16g.
double TemplateCores(const Pod& pod, const Layout& layout, const Card& card) {
  double cores = 0;
  JsonParser parser;
  parser.Parse(pod.meta.annotations.Get(layout.count))
      .value_or(Json())
      .ForEachElement([&](Json slice) {
        std::string_view name = slice["temp"].StringOrEmpty();
        if (slice["UUID"].StringOrEmpty() != card.id || !ConsumePrefix(name, "vir")) return;
        cores +=
            std::clamp(ParseDouble(name.substr(0, name.find('_'))).value_or(0), 0.0, card.compute);
      });
  return cores;
}

// Sets `garbled` to the key that is, if one is.
Holding HoldingOf(const Pod& pod, const Layout& layout, const Card& card, const Part& part,
                  std::string_view& garbled) {
  Holding holding{.pod = &pod,
                  .card = card.id,
                  .memory = part.memory,
                  .compute = part.cores,
                  .container = part.container,
                  .slots = part.slots};
  // Whole cards and bare slots are recorded with made-up amounts.
  if (layout.memory.empty() && !layout.count.empty()) {
    holding.memory = holding.compute = 0;
    holding.share = Ratio(part.slots, std::max<std::int64_t>(1, card.slots.value_or(1)));
    return holding;
  }
  if (layout.vendor == "ascend") {
    // A soft slice's cores are percent, and a soft-slicing node registers 100.
    const bool is_soft = pod.meta.annotations.Get(kSoftSliceMode) == "hami-core";
    holding.is_hard_slice =
        !is_soft && (card.compute != kPercent || TemplateCores(pod, layout, card) > 0);
    if (is_soft) holding.compute *= card.compute / kPercent;
    if (!is_soft && card.compute != kPercent) {
      holding.compute = std::max(part.cores, TemplateCores(pod, layout, card));
    }
  }
  if (pod.meta.annotations.Find(kMigRecord)) {
    const std::optional<MigInstance> mig = MigInstancesOf(pod, card, holding.parts);
    if (!mig) garbled = kMigRecord;
    // An init container's instance stays in the record, so the counts must agree.
    if (mig && mig->most_per_card == part.slots) {
      holding.memory = mig->memory * card.memory;
      holding.compute = mig->compute * card.compute;
    }
  }
  holding.share =
      std::max(Fraction(holding.memory, card.memory), Fraction(holding.compute, card.compute));
  if (card.memory == 0 && holding.compute == 0) {
    holding.share = Ratio(part.slots, std::max<std::int64_t>(1, card.slots.value_or(1)));
  }
  return holding;
}

// Returns the key that could not be understood, if any.
std::string_view HoldRecorded(const Tally& tally, Pool& pool, const Layout& layout, const Pod& pod,
                              std::string_view record) {
  const std::optional<std::vector<Part>> parts = ParseAllocation(pod, record, layout);
  if (!parts) return layout.pod_key;
  std::string_view garbled;
  std::vector<Holding> holdings;
  for (const Part& part : *parts) {
    const Card* card = CardOf(tally, pool, layout, part.card);
    if (card == nullptr) return layout.pod_key;
    holdings.push_back(HoldingOf(pod, layout, *card, part, garbled));
  }
  if (garbled.empty()) pool.holdings.insert(pool.holdings.end(), holdings.begin(), holdings.end());
  return garbled;
}

// What the scheduler would give for these requests. Without a memory request, that is all of it.
Holding Requested(const Resources& requests, const Layout& layout, const Card& card) {
  const std::string_view percentage = layout.IsVolcano() ? kVolcanoPercentage : kNvidiaPercentage;
  const auto count = Units(requests, layout.count);
  const auto cores = Units(requests, layout.cores);
  const auto percent = Units(requests, percentage);
  const auto memory = requests.Get(layout.memory).Whole();
  if (!count || !cores || !percent || !memory) return {};
  if (count == 0 && cores == 0 && percent == 0 && memory == 0) return {.share = 0, .spread = 0};
  // MetaX's may have a suffix, which makes it bytes.
  const double mebibytes = layout.listing == Listing::kMetax && memory >= kMebibyte
                               ? Ratio(*memory, kMebibyte)
                               : static_cast<double>(*memory) * layout.memory_unit;
  const double of_memory = memory > 0    ? Fraction(mebibytes, card.memory)
                           : percent > 0 ? Ratio(*percent, kPercent)
                                         : 1;
  const std::int64_t cards = std::max<std::int64_t>(1, *count);
  const double each = std::min(1.0, std::max(of_memory, Ratio(*cores, layout.whole_cores)));
  return {.share = each * static_cast<double>(cards), .spread = cards};
}

Holding RequestedBy(const Pod& pod, const Layout& layout, const Card& card) {
  Holding sum{.pod = &pod, .share = 0, .spread = 0, .container = SoleContainer(pod, layout.count)};
  for (const Container& container : pod.containers) {
    if (container.role == ContainerRole::kInit) continue;
    const Holding holding = Requested(container.extended, layout, card);
    Accumulate(sum.share, holding.share);
    Accumulate(sum.spread, holding.spread);
  }
  if (sum.spread != 0) return sum;
  sum = Requested(pod.requests, layout, card);
  sum.pod = &pod;
  return sum;
}

}  // namespace

void HoldShares(Tally& tally, Pool& pool, const Layout& layout) {
  const bool units_are_cards =
      !pool.cards.empty() &&
      tally.Capacity(layout.count) == static_cast<std::int64_t>(pool.cards.size());
  for (const Pod* pod : tally.pods()) {
    const Resources& requests = pod->requests;
    const bool asks =
        requests.Has(layout.count) || requests.Has(layout.memory) || requests.Has(layout.cores);
    const std::optional<std::string_view> record = pod->meta.annotations.Find(layout.pod_key);
    if (!asks && !(record && Contains(*record, ","))) continue;
    if (pool.cards.empty()) {
      pool.holdings.push_back({.pod = pod});
    } else if (record) {
      const std::string_view garbled = HoldRecorded(tally, pool, layout, *pod, *record);
      if (garbled.empty()) continue;
      pool.holdings.push_back({.pod = pod});
      tally.WarnGarbled(pool, pod->meta, garbled);
    } else if (pod->node_name.empty() || layout.listing == Listing::kCores) {
      // It has yet to be placed, or the vendor's own scheduler has placed it.
      pool.holdings.push_back(RequestedBy(*pod, layout, pool.cards.front()));
    } else if (units_are_cards && !requests.Has(layout.memory) && !requests.Has(layout.cores)) {
      pool.holdings.push_back(UnplacedUnits(*pod, layout.count, 1));
    } else {
      pool.holdings.push_back({.pod = pod});
      tally.Warn("uncounted", pool,
                 fmt::format("pod {} has no {}, so its share is unknown", pod->meta.Key(),
                             layout.pod_key));
    }
  }
}

}  // namespace xpuview::scheme::hami
