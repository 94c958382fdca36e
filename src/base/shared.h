#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace xpuview {

// An immutable value that its copies share, and that takes no room of its own while it is the
// default. For the parts of a record that many records have alike.
template <typename T>
class Shared {
 public:
  Shared() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): it stands for the value.
  Shared(T value)
      : value_(value == Default() ? nullptr : std::make_shared<const T>(std::move(value))) {}

  const T& operator*() const { return value_ ? *value_ : Default(); }
  const T* operator->() const { return &**this; }
  bool IsDefault() const { return !value_; }
  bool operator==(const Shared& other) const { return value_ == other.value_ || **this == *other; }

  // Other copies stay as they are.
  template <typename Change>
  void Edit(const Change& change) {
    T value = **this;
    change(value);
    *this = std::move(value);
  }

 private:
  static const T& Default() {
    static const T kValue{};
    return kValue;
  }

  std::shared_ptr<const T> value_;
};

// Replaces a value with a recent one that is the same, so that they share their memory. Recent is
// enough, as a workload's pods are listed together.
template <typename T, typename Same = std::equal_to<>>
class RecentValues {
 public:
  void Share(T& value) {
    constexpr std::size_t kMostRecent = 32;
    auto found = std::find_if(recent_.begin(), recent_.end(),
                              [&](const T& known) { return Same()(known, value); });
    if (found == recent_.end()) {
      if (recent_.size() == kMostRecent) recent_.pop_back();
      found = recent_.insert(recent_.end(), value);
    }
    value = *found;
    std::rotate(recent_.begin(), found, found + 1);
  }

 private:
  std::vector<T> recent_;  // The latest first.
};

}  // namespace xpuview
