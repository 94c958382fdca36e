// Owners for what the C libraries hand out.
#pragma once

#include <unistd.h>

#include <memory>
#include <utility>

struct event;
struct event_base;

namespace xpuview::http {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.Release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }  // Negative for none.
  int Release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

}  // namespace xpuview::http
