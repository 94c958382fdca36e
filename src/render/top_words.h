// What the outputs of `top node` say alike.
#pragma once

#include <optional>
#include <string>

#include "render/datum.h"
#include "view/top_node.h"

namespace xpuview::render {

// arena's name for the mode, or else ours.
std::string TypeOf(const view::TopNode& top);
// Lines of prose, each indented and ended.
std::string DescriptionOf(const view::TopNode& top);
// The node's first address.
Datum AddressOf(const view::TopNode& top);
// "using" or "idle".
Datum UseOf(const view::TopCard& card);
// What is held, which arena rounds to a tenth on share nodes.
std::optional<double> AllocatedOf(const view::TopNode& top);

// But never to zero: a node that has a holder must not read as empty.
std::optional<double> RoundToTenth(std::optional<double> cards);

inline constexpr double kGibibyte = 1 << 30;
// With one decimal always: 8.0.
std::string Tenths(std::optional<double> value);
std::string Gibibytes(std::optional<double> bytes);
std::string PercentOf(const view::Fill& fill);

// Says that an answer is from some namespaces only; empty when it is from all.
std::string PartialNote(bool partial);

}  // namespace xpuview::render
