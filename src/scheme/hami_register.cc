// The node annotations that list cards.
#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "scheme/hami.h"
#include "scheme/model_name.h"

namespace xpuview::scheme::hami {
namespace {

// A register's amounts are 32-bit.
constexpr double kLargestAmount = 1U << 31;

struct Entry {
  std::string_view id;
  std::optional<double> slots;
  std::optional<double> memory;
  std::optional<double> cores;
  std::string_view model;
  std::optional<bool> healthy;
  std::optional<std::int64_t> index;
  std::string_view mode;
};

class Register {
 public:
  explicit Register(const Layout& layout) : layout_(layout) {}

  void Require(bool holds) { sound_ &= holds; }

  void Add(const Entry& entry) {
    const auto is_amount = [](std::optional<double> n) { return n >= 0 && n < kLargestAmount; };
    // Some vendors' cards are only divided into slots.
    const bool has_memory = entry.memory >= 1 || layout_.memory.empty();
    Require(cards_.size() < kMostCards && !entry.id.empty() && entry.healthy &&
            is_amount(entry.slots) && is_amount(entry.memory) && is_amount(entry.cores) &&
            has_memory && entry.index.value_or(0) >= 0);
    Require(sound_ && std::none_of(cards_.begin(), cards_.end(),
                                   [&](const Card& card) { return card.id == entry.id; }));
    if (!sound_) return;
    cards_.push_back({.id = std::string(entry.id),
                      .healthy = entry.healthy,
                      .memory = *entry.memory,
                      .compute = *entry.cores,
                      .uuid = std::string(entry.id),
                      .index = entry.index,
                      .model = ModelName(entry.model),
                      .slots = static_cast<std::int64_t>(*entry.slots),
                      .is_cut_on_demand = entry.mode == "mig",
                      .raw_model = std::string(entry.model)});
  }

  std::optional<std::vector<Card>> Finish() && {
    if (!sound_ || cards_.empty()) return std::nullopt;
    // Some plugins write no index, which reads as 0 for every card.
    const auto first = [](const Card& card) { return card.index == 0; };
    if (std::count_if(cards_.begin(), cards_.end(), first) > 1) {
      for (Card& card : cards_) card.index.reset();
    }
    return std::move(cards_);
  }

 private:
  const Layout& layout_;
  std::vector<Card> cards_;
  bool sound_ = true;
};

// Zero values are left out, so a card with no `health` is unhealthy.
std::optional<double> Number(Json value) { return value.IsNull() ? 0 : value.AsDouble(); }
std::optional<bool> Truth(Json value) { return value.IsNull() ? false : value.AsBool(); }

void ReadJson(Json list, Register& cards) {
  list.ForEachElement([&](Json card) {
    cards.Add({card["id"].StringOrEmpty(), Number(card["count"]), Number(card["devmem"]),
               Number(card["devcore"]), card["type"].StringOrEmpty(), Truth(card["health"]),
               card["index"].IsNull() ? 0 : card["index"].AsInt().value_or(-1),
               card["mode"].StringOrEmpty()});
  });
}

void ReadMetax(Json list, Register& cards) {
  list.ForEachElement([&](Json card) {
    cards.Add({card["uuid"].StringOrEmpty(), Number(card["totalDevCount"]),
               Number(card["totalVRam"]), Number(card["totalCompute"]),
               card["model"].StringOrEmpty(), Truth(card["healthy"])});
  });
}

// As Go's ParseBool.
std::optional<bool> ParseTruth(std::string_view text) {
  const std::string lower = Lowercase(text);
  if (lower == "true" || lower == "t" || lower == "1") return true;
  if (lower == "false" || lower == "f" || lower == "0") return false;
  return std::nullopt;
}

void ReadCsv(std::string_view text, const Layout& layout, Register& cards) {
  // Each entry ends with a colon, so without one the text has been cut.
  cards.Require(Contains(text, ":"));
  for (const std::string_view entry : Split(text, ':')) {
    if (entry.empty()) continue;
    std::vector<std::string_view> fields = Split(entry, ',');
    const std::string_view mode = fields.size() == 6 ? fields[5] : "";
    // Volcano's lack the cores, which are 100, and the NUMA node; the oldest lack the mode too.
    if (layout.IsVolcano() && (fields.size() == 5 || fields.size() == 6)) {
      fields = {fields[0], fields[1], fields[2], "100", fields[3], "", fields[4]};
    }
    if (fields.size() != 7 && fields.size() != 9) return cards.Require(false);
    cards.Add({fields[0], ParseDouble(fields[1]), ParseDouble(fields[2]), ParseDouble(fields[3]),
               fields[4], ParseTruth(fields[6]),
               fields.size() == 9 ? std::optional(ParseInt(fields[7]).value_or(-1)) : std::nullopt,
               fields.size() == 9 ? fields[8] : mode});
  }
}

// {"devices": [{"index", "capacity"}], "profiles": {"3g.20gb": ID}}. A card is as large as the
// largest profile. Its ID is the index, as the node's name is not at hand.
std::optional<std::vector<Card>> ParseEnflame(Json record) {
  constexpr std::int64_t kMostGibibytes = 4096;
  std::int64_t gibibytes = 0;
  record["profiles"].ForEachMember([&](std::string_view name, Json /*id*/) {
    name = name.substr(name.find('.') + 1);
    ConsumeSuffix(name, "gb");
    gibibytes = std::max(gibibytes, ParseInt(name).value_or(0));
  });
  std::vector<Card> cards;
  bool sound = gibibytes > 0 && gibibytes <= kMostGibibytes;
  record["devices"].ForEachElement([&](Json device) {
    const std::int64_t index =
        device["index"].AsInt().value_or(static_cast<std::int64_t>(cards.size()));
    const std::optional<std::int64_t> slots = device["capacity"].AsInt();
    sound &= slots > 0 && slots < kMostCards && index >= 0 && index < kMostCards &&
             std::none_of(cards.begin(), cards.end(),
                          [&](const Card& card) { return card.index == index; });
    if (!sound) return;
    cards.push_back({.id = std::to_string(index),
                     .memory = static_cast<double>(gibibytes << 10),
                     .compute = kPercent,
                     .index = index,
                     .slots = slots});
  });
  return sound && !cards.empty() ? std::optional(std::move(cards)) : std::nullopt;
}

}  // namespace

std::optional<std::vector<Card>> ParseRegister(std::string_view text, const Layout& layout) {
  text = Trim(text);
  JsonParser parser;
  if (layout.listing == Listing::kEnflame) return ParseEnflame(parser.Parse(text).value_or(Json()));
  Register cards(layout);
  if (layout.listing == Listing::kMetax) {
    ReadMetax(parser.Parse(text).value_or(Json()), cards);
  } else if (text.starts_with('[')) {
    ReadJson(parser.Parse(text).value_or(Json()), cards);
  } else {
    ReadCsv(text, layout, cards);
  }
  return std::move(cards).Finish();
}

}  // namespace xpuview::scheme::hami
