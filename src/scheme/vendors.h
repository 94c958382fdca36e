// The resources that are built in, and whose they are.
#pragma once

#include <span>
#include <string_view>

namespace xpuview::scheme {

// A resource whose unit is one card, unless a scheme finds otherwise.
struct PlainResource {
  std::string_view name;
  std::string_view vendor;
  std::string_view model_label;
  std::string_view memory_label;
};
std::span<const PlainResource> PlainResources();
// Null for any other resource.
const PlainResource* FindPlainResource(std::string_view name);

// Resources that stand for parts of cards, by the start of their names.
struct Family {
  std::string_view prefix;
  std::string_view scheme;
  std::string_view vendor;
  // Its units are parts of cards that another resource counts, if the node has one.
  bool same_cards = false;
};
// Null for any other resource.
const Family* FamilyOf(std::string_view resource);

}  // namespace xpuview::scheme
