// What a node's labels say of its cards. Feature labels go before a cloud's.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/records.h"

namespace xpuview::scheme {

// In one spelling; empty when no label names it.
std::string LabelledModel(const Node& node, std::string_view vendor);
// The value of the label that spells `model`; empty if none does.
std::string_view LabelledSpelling(const Node& node, std::string_view model);
// Empty when no label names it.
std::string LabelledDriverVersion(const Node& node, std::string_view vendor);
// Of one card, in bytes.
std::optional<std::int64_t> LabelledMemory(const Node& node, std::string_view vendor);

// AMD's labeller may write a value into the key, with a count for a value: `gpu.vram.32G=4`.
struct CountedLabel {
  std::string_view value;  // Empty when there is none, or there are several.
  std::optional<std::int64_t> count;
};
CountedLabel AmdLabel(const Node& node, std::string_view key);

// From an instance type such as trn1.32xlarge; empty for one without Neuron chips.
std::string NeuronModel(std::string_view instance_type);
// From a chip's name such as 910B3 or Ascend310P.
std::string AscendModel(std::string_view chip);

}  // namespace xpuview::scheme
