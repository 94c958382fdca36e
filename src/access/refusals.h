#pragma once

#include <string>
#include <utility>

#include "access/gate.h"

namespace xpuview::access {

using Refused = tl::unexpected<Refusal>;

inline Refused Malformed(std::string message) {
  return Refused({400, "bad-request", std::move(message)});
}

inline Refused Unauthorized(std::string message) {
  return Refused({401,
                  "unauthorized",
                  std::move(message),
                  {{"WWW-Authenticate", "Bearer realm=\"xpuview\""}}});
}

inline Refused Forbidden(std::string message) {
  return Refused({403, "forbidden", std::move(message)});
}

// No bucket takes longer than a second to gain room for one.
inline Refused TooMany(std::string message) {
  return Refused({429, "too-many-requests", std::move(message), {{"Retry-After", "1"}}});
}

}  // namespace xpuview::access
