#include "view/prices.h"

#include <set>

#include "view/card_state.h"

namespace xpuview::view {

std::optional<double> PriceAt(std::string_view model, const std::vector<settings::Price>& prices,
                              Time time) {
  const settings::Price* best = nullptr;
  const auto rank = [&](const settings::Price& price) {
    return std::pair(PrecisionOf(price.model, model), price.from);
  };
  for (const settings::Price& price : prices) {
    if (price.from <= time && HardwareFilter{.models = {price.model}}.Admits("", model) &&
        (best == nullptr || rank(price) > rank(*best))) {
      best = &price;
    }
  }
  return best != nullptr ? std::optional(best->per_hour) : std::nullopt;
}

std::vector<ledger::Rate> RatesOf(std::string_view model,
                                  const std::vector<settings::Price>& prices) {
  std::set<Time> starts;
  for (const settings::Price& price : prices) starts.insert(price.from);
  std::vector<ledger::Rate> rates;
  for (const Time start : starts) {
    if (const auto price = PriceAt(model, prices, start)) rates.push_back({start, *price});
  }
  return rates;
}

}  // namespace xpuview::view
