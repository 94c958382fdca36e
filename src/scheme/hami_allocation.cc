// A pod's record of its cards. `;` ends a container and `:` a device: `UUID,vendor,MiB,cores`.
#include <algorithm>
#include <map>

#include "base/text.h"
#include "scheme/hami.h"

namespace xpuview::scheme::hami {
namespace {

using Position = std::vector<Part>;

std::optional<Position> ParsePosition(std::string_view text) {
  constexpr double kLargestAmount = 1U << 31;
  Position devices;
  for (const std::string_view device : Split(text, ':')) {
    if (device.empty() || device.starts_with(',')) continue;  // How some releases write none.
    const std::vector<std::string_view> fields = Split(device, ',');
    if (fields.size() < 4) return std::nullopt;
    const std::optional<double> memory = ParseDouble(fields[2]);
    const std::optional<double> cores = ParseDouble(fields[3]);
    if (!(memory >= 0 && memory < kLargestAmount) || !(cores >= 0 && cores < kLargestAmount)) {
      return std::nullopt;
    }
    // Dynamic MIG appends `[template-slot]`.
    devices.push_back({std::string(fields[0].substr(0, fields[0].find('['))), *memory, *cores, 1});
  }
  return devices;
}

bool Asks(const Container& container, const Layout& layout) {
  return layout.count.empty()
             ? !container.extended.empty()
             : container.extended.Has(layout.count) || container.extended.Has(layout.memory) ||
                   container.extended.Has(layout.cores);
}

// The container at each position; null where that cannot be told. The record has no version mark:
// older releases leave out the init containers, and Volcano all that ask for no device.
std::vector<const Container*> ContainersAt(const Pod& pod, const std::vector<Position>& positions,
                                           const Layout& layout) {
  std::vector<const Container*> all;
  std::vector<const Container*> apps;
  for (const Container& container : pod.containers) {
    all.push_back(&container);
    if (container.role == ContainerRole::kApp) apps.push_back(&container);
  }
  const auto fits = [&](const std::vector<const Container*>& containers) {
    return std::equal(positions.begin(), positions.end(), containers.begin(), containers.end(),
                      [&](const Position& devices, const Container* container) {
                        return devices.empty() || Asks(*container, layout);
                      });
  };
  if (!layout.IsVolcano() && fits(all)) return all;
  if (!layout.IsVolcano() && fits(apps)) return apps;

  // Containers may have been injected since, so the positions in use go to those that ask.
  const auto used = std::count_if(positions.begin(), positions.end(),
                                  [](const Position& devices) { return !devices.empty(); });
  std::vector<const Container*> placed(positions.size());
  for (std::vector<const Container*>* askers : {&apps, &all}) {
    std::erase_if(*askers, [&](const Container* container) { return !Asks(*container, layout); });
    if (static_cast<std::ptrdiff_t>(askers->size()) != used) continue;
    auto next = askers->begin();
    for (std::size_t i = 0; i < positions.size(); ++i) {
      if (!positions[i].empty()) placed[i] = *next++;
    }
    break;
  }
  return placed;
}

// A record that ends between two devices still reads well. Only for some vendors is a unit of the
// count resource a device of the record.
bool IsCutShort(const Pod& pod, const std::vector<Position>& positions,
                const std::vector<const Container*>& containers, const Layout& layout) {
  if (layout.vendor != "nvidia" && layout.vendor != "ascend") return false;
  std::int64_t missing = 0;
  for (const Container& container : pod.containers) {
    if (container.role == ContainerRole::kApp) {
      missing += Units(container.extended, layout.count).value_or(0);
    }
  }
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (containers[i] != nullptr && containers[i]->role != ContainerRole::kApp) continue;
    missing -= static_cast<std::int64_t>(positions[i].size());
  }
  return missing > 0;
}

void NoteContainer(Part& sum, const std::string& container) {
  sum.container = sum.slots == 0 || sum.container == container ? container : "";
}

void Add(Part& sum, const Part& part) {
  NoteContainer(sum, part.container);
  sum.memory += part.memory;
  sum.cores += part.cores;
  sum.slots += part.slots;
}

void Raise(Part& peak, const Part& part) {
  NoteContainer(peak, part.container);
  peak.memory = std::max(peak.memory, part.memory);
  peak.cores = std::max(peak.cores, part.cores);
  peak.slots = std::max(peak.slots, part.slots);
}

}  // namespace

// For each card, the larger of its app containers' sum and of each init container, until those have
// ended. Sidecars count as app containers, though HAMi itself forgets them.
std::optional<std::vector<Part>> ParseAllocation(const Pod& pod, std::string_view text,
                                                 const Layout& layout) {
  text = Trim(text);
  ConsumeSuffix(text, ";");
  std::vector<Position> positions;
  for (const std::string_view piece : Split(text, ';')) {
    std::optional<Position> devices = ParsePosition(piece);
    if (!devices) return std::nullopt;
    positions.push_back(std::move(*devices));
  }
  const std::vector<const Container*> containers = ContainersAt(pod, positions, layout);
  std::map<std::string, Part> running;
  std::map<std::string, Part> starting;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const bool is_init = containers[i] != nullptr && containers[i]->role == ContainerRole::kInit;
    for (Part& part : positions[i]) {
      if (containers[i] != nullptr) part.container = containers[i]->name;
      is_init ? Raise(starting[part.card], part) : Add(running[part.card], part);
    }
  }
  if ((running.empty() && starting.empty()) || IsCutShort(pod, positions, containers, layout)) {
    return std::nullopt;
  }
  if (!pod.initialized && pod.phase != "Running") {
    for (const auto& [card, part] : starting) Raise(running[card], part);
  }
  std::vector<Part> parts;
  for (auto& [card, part] : running) {
    part.card = card;
    parts.push_back(std::move(part));
  }
  return parts;
}

}  // namespace xpuview::scheme::hami
