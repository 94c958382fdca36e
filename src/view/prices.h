#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ledger/answers.h"
#include "settings/settings.h"

namespace xpuview::view {

// Of the entries in effect that match the model, the most precise, and of those the latest.
std::optional<double> PriceAt(std::string_view model, const std::vector<settings::Price>& prices,
                              Time time);

// That price from each time at which it may change.
std::vector<ledger::Rate> RatesOf(std::string_view model,
                                  const std::vector<settings::Price>& prices);

}  // namespace xpuview::view
