#pragma once

#include "model/account.h"

namespace xpuview::scheme {

// What all schemes share: puts the cards in order, scales the shares of a card that is promised
// more than once so that they sum to 1, and works out how many cards are certainly unheld.
void Settle(Pool& pool);

}  // namespace xpuview::scheme
