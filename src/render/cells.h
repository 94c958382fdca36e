// How facts that several outputs share are shown.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "render/datum.h"
#include "render/table.h"
#include "view/free.h"
#include "view/nodes.h"

namespace xpuview::render {

// To two decimals, or N/A.
Cell ShareCell(std::optional<double> share);
// `~4` is an estimate, and `>=4` a lower bound.
Cell TotalCell(const view::CardCounts& cards);
Cell HeldCell(const view::CardCounts& cards);
Cell FreeCell(const view::CardCounts& cards);
Cell UnhealthyCell(const view::CardCounts& cards);
// `<=4` is a bound too.
Cell SumCell(const view::Sum& sum, bool is_estimate = false);

// What those cells have before their figures, in words: estimate, at-least, at-most or null.
Datum MarksDatum(const Cell& total, const Cell& held, const Cell& free);

Cell NodeStatusCell(const view::NodeRow& row);
Cell PodStatusCell(const Pod& pod);
// For a claim without a pod, `resourceclaim/NAME` and `Allocated`.
std::string HolderName(const view::Holder& holder);
Datum HolderStatus(const view::Holder& holder);
Cell HolderStatusCell(const view::Holder& holder);
// From bytes.
Cell GibibytesCell(const Datum& bytes);
// In the unit that suits it: 512B, 1.5Mi, 20Gi.
Cell SizeCell(std::optional<std::int64_t> bytes);

// Names of the cards' models, schemes or the like. Having none is unknown if there may be cards.
Datum NamesDatum(const std::vector<std::string>& names, bool has_cards);

// Null where only the node's pods could be read.
Datum RolesDatum(const view::NodeRow& row);
Datum LabelsDatum(const StringMap& labels);
Datum TimeDatum(std::optional<Time> time);
Datum QuantityDatum(const Quantity& amount);
Datum ResourcesDatum(const Resources& resources);
// Rises with age, for sorting.
Datum AgeDatum(std::optional<Time> created);

}  // namespace xpuview::render
