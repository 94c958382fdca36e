#pragma once

#include "ledger/scope.h"

namespace xpuview::ledger {

// Both by node, card and time.
std::vector<CardSpan> ListCards(const Scope& scope, const InventorySearch& search);
std::vector<CardSpan> ListMissingCards(const Scope& scope);

}  // namespace xpuview::ledger
