#include "console/sample_log.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace xpuview::console {
namespace {

constexpr Time kMinute = 60;
constexpr std::uint16_t kBlank = 0xFFFF;

struct Packing {
  std::optional<double> Gauges::*gauge;
  double unit;
};
constexpr std::array<Packing, 4> kPackings = {{{&Gauges::busy, 1e-3},
                                               {&Gauges::memory_used_bytes, 8 << 20},
                                               {&Gauges::celsius, 0.1},
                                               {&Gauges::watts, 0.1}}};

std::uint16_t Packed(double units) {
  return units >= 0 && units < kBlank - 1 ? static_cast<std::uint16_t>(std::lround(units)) : kBlank;
}

}  // namespace

Load LoadOf(const Loads& loads, const std::vector<std::string>& groups) {
  Load sum;
  for (const auto& [group, load] : loads) {
    if (groups.empty() || std::count(groups.begin(), groups.end(), group) > 0) sum.Add(load);
  }
  return sum;
}

std::string CardKey(std::string_view uuid, std::optional<std::int64_t> index) {
  return !uuid.empty() ? Lowercase(uuid) : index ? '#' + std::to_string(*index) : "";
}

void SampleLog::Note(const std::vector<Sample>& samples, const Loads& loads, Time now) {
  const std::lock_guard lock(mutex_);
  // The clock was put back.
  if (now < latest_) return;
  latest_ = now;
  NoteLoads(loads, now);
  for (const Sample& sample : samples) {
    std::vector<Series>& of_node = by_node_[sample.node];
    auto series = std::find_if(of_node.begin(), of_node.end(),
                               [&](const Series& known) { return known.card == sample.card; });
    if (series == of_node.end()) series = of_node.insert(series, {sample.card, now / step_ - 1});
    Note(sample.gauges, now / step_, *series);
  }
  const std::size_t cards = Forget(now);
  while (step_ < kKept && cards * (kKept / step_ + 1) * sizeof(Slot) > most_bytes_) Coarsen();
}

void SampleLog::Note(const Gauges& gauges, Time slot, Series& series) const {
  std::vector<Slot>& slots = series.slots;
  const Time most = kKept / step_ + 1;
  if (slot > series.last) {
    const Time added = std::min(slot - series.last, most);
    slots.erase(slots.begin(), slots.begin() + std::max<Time>(0, std::ssize(slots) + added - most));
    // A vector that doubles would take up to twice the bound.
    slots.reserve(std::min<Time>(most, (std::ssize(slots) + added + 15) / 16 * 16));
    slots.insert(slots.end(), added, {kBlank, kBlank, kBlank, kBlank});
    series.last = slot;
    series.sums = {};
    series.counts = {};
  }
  for (std::size_t i = 0; i < kGauges; ++i) {
    const std::optional<double> value = gauges.*kPackings[i].gauge;
    if (!value || series.counts[i] == kBlank) continue;
    series.sums[i] += static_cast<float>(*value / kPackings[i].unit);
    slots.back()[i] = Packed(series.sums[i] / static_cast<float>(++series.counts[i]));
  }
}

void SampleLog::NoteLoads(const Loads& loads, Time now) {
  const Time start = now - now % kMinute;
  if (minutes_.empty() || minutes_.back().start < start) minutes_.push_back({start});
  Minute& minute = minutes_.back();
  for (const auto& [group, load] : loads) {
    if (load.measured == 0) continue;
    const std::string* name = &groups_.insert_or_assign(group, start).first->first;
    auto sum = std::find_if(minute.sums.begin(), minute.sums.end(),
                            [&](const auto& known) { return known.group == name; });
    if (sum == minute.sums.end()) sum = minute.sums.insert(sum, {name});
    sum->sum.Add(load);
    ++sum->samples;
  }
}

// Returns how many cards are left.
std::size_t SampleLog::Forget(Time now) {
  while (minutes_.front().start < now - kKept) minutes_.pop_front();
  std::erase_if(groups_, [&](const auto& group) { return group.second < now - kKept; });
  std::size_t cards = 0;
  for (auto& [node, of_node] : by_node_) {
    std::erase_if(of_node,
                  [&](const Series& series) { return (series.last + 1) * step_ < now - kKept; });
    cards += of_node.size();
  }
  std::erase_if(by_node_, [](const auto& node) { return node.second.empty(); });
  return cards;
}

void SampleLog::Coarsen() {
  step_ *= 2;
  for (auto& [node, of_node] : by_node_) {
    for (Series& series : of_node) {
      Series coarse{series.card};
      Time slot = series.last - std::ssize(series.slots) + 1;
      coarse.last = slot / 2 - 1;
      for (const Slot& fine : series.slots) {
        Gauges gauges;
        for (std::size_t i = 0; i < kGauges; ++i) {
          if (fine[i] != kBlank) gauges.*kPackings[i].gauge = fine[i] * kPackings[i].unit;
        }
        Note(gauges, slot++ / 2, coarse);
      }
      series = std::move(coarse);
    }
  }
}

std::vector<Stretch> SampleLog::OfCard(std::string_view node, std::string_view card) const {
  std::vector<Stretch> stretches;
  const std::lock_guard lock(mutex_);
  const auto of_node = by_node_.find(node);
  if (of_node == by_node_.end()) return stretches;
  for (const Series& series : of_node->second) {
    if (series.card != card) continue;
    Time since = (series.last - std::ssize(series.slots) + 1) * step_;
    for (const Slot& slot : series.slots) {
      Stretch& stretch = stretches.emplace_back(Stretch{since, since + step_});
      for (std::size_t i = 0; i < kGauges; ++i) {
        if (slot[i] != kBlank) stretch.gauges.*kPackings[i].gauge = slot[i] * kPackings[i].unit;
      }
      since += step_;
    }
  }
  return stretches;
}

std::vector<LoadStretch> SampleLog::OfGroups(const std::vector<std::string>& groups) const {
  std::vector<LoadStretch> stretches;
  const std::lock_guard lock(mutex_);
  for (const Minute& minute : minutes_) {
    Load load;
    for (const auto& [group, sum, samples] : minute.sums) {
      if (!groups.empty() && std::count(groups.begin(), groups.end(), *group) == 0) continue;
      load.Add({sum.busy / samples, sum.measured / samples});
    }
    stretches.push_back({minute.start, minute.start + kMinute, load});
  }
  return stretches;
}

}  // namespace xpuview::console
