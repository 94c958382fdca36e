#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <utility>

namespace xpuview {

// What a caller may do about a failure. Everything else is in the message.
enum class ErrorKind {
  kFailed,
  kUsage,      // The command line is wrong.
  kBadInput,   // What was given to read is.
  kForbidden,  // The user lacks a right; a narrower request may work.
  kNotFound,   // The server does not serve that API, or there is no such object.
  kAmbiguous,  // A name stands for several objects.
  kNoSpace,    // The disk is full.
  kExpired,    // The server has forgotten that version; list again.
  kNotReady,   // It cannot be answered just now.
  kStopped,    // The caller asked to stop.
};

struct Error {
  ErrorKind kind = ErrorKind::kFailed;
  std::string message;  // Names the cause and, where there is one, the next step.
};

template <typename T>
using Result = tl::expected<T, Error>;
using Status = Result<void>;
using Failure = tl::unexpected<Error>;

template <typename... Args>
Failure FailAs(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  return Failure(Error{kind, fmt::format(format, std::forward<Args>(args)...)});
}

template <typename... Args>
Failure Fail(fmt::format_string<Args...> format, Args&&... args) {
  return FailAs(ErrorKind::kFailed, format, std::forward<Args>(args)...);
}

// The same error, with "`context`: " before its message.
inline Failure Within(std::string_view context, const Error& error) {
  return FailAs(error.kind, "{}: {}", context, error.message);
}

}  // namespace xpuview

#define RETURN_IF_ERROR(expression)                           \
  do {                                                        \
    if (auto outcome_ = (expression); !outcome_) {            \
      return ::xpuview::Failure(std::move(outcome_.error())); \
    }                                                         \
  } while (false)

#define XPUVIEW_PASTE_(a, b) a##b
#define XPUVIEW_PASTE(a, b) XPUVIEW_PASTE_(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define ASSIGN_OR_RETURN(target, expression)                                        \
  auto XPUVIEW_PASTE(result_, __LINE__) = (expression);                             \
  if (!XPUVIEW_PASTE(result_, __LINE__)) {                                          \
    return ::xpuview::Failure(std::move(XPUVIEW_PASTE(result_, __LINE__).error())); \
  }                                                                                 \
  target = std::move(*XPUVIEW_PASTE(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
