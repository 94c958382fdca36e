#include "model/resources.h"

#include <algorithm>

namespace xpuview {

const Quantity* Resources::Find(std::string_view name) const {
  for (const Entry& entry : *this) {
    if (entry.name == name) return &entry.amount;
  }
  return nullptr;
}

Quantity Resources::Get(std::string_view name) const {
  const Quantity* amount = Find(name);
  return amount != nullptr ? *amount : Quantity();
}

void Resources::Add(const Resources& other) {
  for (const auto& [name, amount] : other) Slot(name) += amount;
}

void Resources::RaiseTo(const Resources& other) {
  for (const auto& [name, amount] : other) Slot(name).RaiseTo(amount);
}

Quantity& Resources::Slot(std::string_view name) {
  constexpr std::size_t kUsualSize = 3;  // cpu, memory and one accelerator.
  if (entries_.use_count() != 1) {
    auto own = std::make_shared<std::vector<Entry>>();
    own->reserve(kUsualSize);
    own->assign(begin(), end());
    entries_ = std::move(own);
  }
  const auto at = std::partition_point(entries_->begin(), entries_->end(),
                                       [&](const Entry& entry) { return entry.name < name; });
  if (at != entries_->end() && at->name == name) return at->amount;
  return entries_->insert(at, {std::string(name), Quantity()})->amount;
}

bool Resources::operator==(const Resources& other) const {
  return std::equal(begin(), end(), other.begin(), other.end());
}

bool SpeltAlike::operator()(const Resources& first, const Resources& second) const {
  return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                    [](const Resources::Entry& a, const Resources::Entry& b) {
                      return a.amount.IsSameAs(b.amount) && a.name == b.name;
                    });
}

bool IsExtendedResource(std::string_view name) {
  return name != "cpu" && name != "memory" && name != "ephemeral-storage" && name != "pods" &&
         !name.starts_with("hugepages-");
}

}  // namespace xpuview
