#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/quantity.h"

namespace xpuview {

// Amounts by resource name, such as a node's capacity or a pod's requests. Sorted by name.
// Copies share their entries until one is changed.
class Resources {
 public:
  struct Entry {
    std::string name;
    Quantity amount;
    bool operator==(const Entry&) const = default;
  };

  // Null when the resource is not listed.
  const Quantity* Find(std::string_view name) const;
  // Zero when the resource is not listed.
  Quantity Get(std::string_view name) const;
  // Whether the amount is other than zero. An unknown amount may be.
  bool Has(std::string_view name) const { return !Get(name).IsZero(); }

  void Set(std::string_view name, const Quantity& amount) { Slot(name) = amount; }
  void Add(const Resources& other);
  void RaiseTo(const Resources& other);

  const Entry* begin() const { return entries_ ? entries_->data() : nullptr; }
  const Entry* end() const { return entries_ ? entries_->data() + entries_->size() : nullptr; }
  bool empty() const { return !entries_; }
  bool operator==(const Resources& other) const;

 private:
  Quantity& Slot(std::string_view name);

  std::shared_ptr<std::vector<Entry>> entries_;  // Null when there are none.
};

// Stricter than ==, for which 1Ki is 1024.
struct SpeltAlike {
  bool operator()(const Resources& first, const Resources& second) const;
};

// `gpu` of `nvidia.com/gpu`, and of `gpu`.
inline std::string_view WithoutDomain(std::string_view name) {
  return name.substr(name.rfind('/') + 1);
}

// Anything but cpu, memory, ephemeral-storage, hugepages and pods.
bool IsExtendedResource(std::string_view name);

}  // namespace xpuview
