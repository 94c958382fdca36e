#pragma once

#include <type_traits>
#include <utility>

namespace xpuview {

template <typename Signature>
class FunctionRef;

// A callback parameter that never allocates. It must not outlive the callable that it was made of.
template <typename Return, typename... Args>
class FunctionRef<Return(Args...)> {
 public:
  template <typename Callable>
  FunctionRef(const Callable& callable)  // NOLINT(google-explicit-constructor)
      : callable_(&callable), call_([](const void* target, Args... args) -> Return {
          return (*static_cast<const Callable*>(target))(std::forward<Args>(args)...);
        }) {}

  Return operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Return (*call_)(const void*, Args...);
};

}  // namespace xpuview
