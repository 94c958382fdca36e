#include "render/top_words.h"

#include <fmt/core.h>

#include <cmath>

#include "base/display.h"
#include "base/text.h"
#include "scheme/scheme.h"

namespace xpuview::render {

using view::Mode;

std::string TypeOf(const view::TopNode& top) {
  switch (top.mode) {
    case Mode::kNone:
      return "Normal";
    case Mode::kExclusive:
      return "GPUExclusive";
    case Mode::kTopology:
      return "GPUTopology";
    case Mode::kShare:
      return "GPUShare";
    case Mode::kOwn:
      break;
  }
  return top.mode_name;
}

std::string DescriptionOf(const view::TopNode& top) {
  if (top.mode == Mode::kNone) return "  This node has no accelerators.\n";
  if (top.row.pools.empty()) {
    return "  The node's own record could not be read, so its cards are unknown.\n";
  }
  std::string text;
  for (const Pool& pool : top.row.pools) {
    std::vector<std::string> resources = pool.resources;
    std::erase_if(resources, [&](const std::string& name) {
      return top.row.node == nullptr || !top.row.node->capacity.Has(name) ||
             name == scheme::kGpuShareCount;
    });
    const std::vector<std::string> models = pool.Models();
    text += "  ";
    text += Printable(
        fmt::format("{}Cards are handed out {}{}{}.",
                    models.empty() ? "" : fmt::format("Model: {}. ", Join(models, ", ")),
                    pool.scheme == scheme::kWhole ? "whole" : "under " + pool.scheme,
                    resources.empty() ? "" : ", to pods that request ", Join(resources, ", ")));
    text += '\n';
  }
  return text;
}

Datum AddressOf(const view::TopNode& top) {
  return top.row.node != nullptr ? NullIfEmpty(top.row.node->first_address) : Datum();
}

Datum UseOf(const view::TopCard& card) {
  return card.in_use ? Datum(*card.in_use ? "using" : "idle") : Datum();
}

std::optional<double> AllocatedOf(const view::TopNode& top) {
  return top.mode == Mode::kShare ? RoundToTenth(top.row.cards.held) : top.row.cards.held;
}

std::optional<double> RoundToTenth(std::optional<double> cards) {
  if (!cards) return cards;
  const double rounded = std::round(*cards * 10) / 10;
  return rounded == 0 ? cards : rounded;
}

std::string Tenths(std::optional<double> value) {
  return value ? fmt::format("{:.1f}", *value) : std::string(kUnknown);
}

std::string Gibibytes(std::optional<double> bytes) {
  return Tenths(bytes ? std::optional(*bytes / kGibibyte) : std::nullopt);
}

std::string PercentOf(const view::Fill& fill) {
  const std::optional<double> percent = fill.Percent();
  return percent ? Tenths(percent) + '%' : std::string(kUnknown);
}

std::string PartialNote(bool partial) {
  return partial ? "Partial: only some namespaces could be read, so more may be allocated.\n" : "";
}

}  // namespace xpuview::render
