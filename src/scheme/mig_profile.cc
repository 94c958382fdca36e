#include "scheme/mig_profile.h"

#include "base/text.h"
#include "scheme/tally.h"

namespace xpuview::scheme {
namespace {

// The number before `unit` at the start of `text`, which loses both. 0 if it is not there.
std::int64_t TakeNumber(std::string_view& text, std::string_view unit) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  if (!text.substr(digits).starts_with(unit)) return 0;
  const std::int64_t number = ParseInt(text.substr(0, digits)).value_or(0);
  text.remove_prefix(digits + unit.size());
  return number;
}

// The A30 and the RTX PRO 6000, which some profiles give away.
bool HasFourSlices(std::int64_t slices, std::int64_t gigabytes, std::string_view model) {
  return model.ends_with("A30") || Contains(model, "RTX PRO") || gigabytes == slices * 6 ||
         (slices > 1 && gigabytes == slices * 24 && slices != 7);
}

// On a card of seven, the larger of its two 1g profiles takes two memory slices.
bool IsLarger1g(std::int64_t gigabytes, std::string_view model) {
  return (gigabytes == 10 && Contains(model, "40GB")) || gigabytes == 20 || gigabytes == 24 ||
         (gigabytes == 35 && !Contains(model, "B300")) || gigabytes >= 45;
}

}  // namespace

std::optional<MigInstance> ParseMigProfile(std::string_view profile, std::string_view model) {
  const std::int64_t used_slices = TakeNumber(profile, "c.");
  const std::int64_t slices = TakeNumber(profile, "g.");
  const std::int64_t gigabytes = TakeNumber(profile, "gb");
  if (slices < 1 || slices > 7 || gigabytes < 1 || used_slices > slices) return std::nullopt;

  // Seven compute slices share eight of memory, of which a 3g takes four.
  const bool has_four = slices <= 4 && HasFourSlices(slices, gigabytes, model);
  const std::int64_t all_compute = has_four ? 4 : 7;
  const std::int64_t all_memory = has_four ? 4 : 8;
  std::int64_t memory = slices;
  if (!has_four && (slices == 3 || slices == 7 || (slices == 1 && IsLarger1g(gigabytes, model)))) {
    ++memory;
  }
  MigInstance instance{Ratio(slices, all_compute), Ratio(memory, all_memory),
                       std::min(all_compute / slices, all_memory / memory)};
  // Only one instance of a card can have its media engines.
  if (profile.starts_with("+me") || profile.starts_with(".me")) instance.most_per_card = 1;
  // Compute instances divide the slices of one instance, and share its memory.
  if (used_slices > 0) {
    instance.compute *= Ratio(used_slices, slices);
    instance.memory *= Ratio(used_slices, slices);
    instance.most_per_card *= slices / used_slices;
  }
  return instance;
}

}  // namespace xpuview::scheme
