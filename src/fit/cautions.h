// What may go wrong with pods that have room.
#pragma once

#include "fit/packing.h"

namespace xpuview::fit {

// `sites` are those with room.
void AddCautions(const Board& board, std::span<const std::size_t> sites, const Answer& answer,
                 Remarks& remarks);

}  // namespace xpuview::fit
