#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "access/gate.h"

namespace xpuview::access {

// A bearer token, as yet unreviewed.
struct Token {
  std::string secret;
  std::string digest;           // What it is remembered by.
  std::optional<Time> expires;  // By its own word, which is good only for refusing it.
  std::string peer;             // Who brought it.
};

// That of the Authorization header, which is refused unless it is a single bearer token, or else
// that of the console's cookie.
Admitted<std::optional<Token>> TokenOf(const http::Request& request);

// The 32 bytes of its SHA-256.
std::string Digest(std::string_view text);

}  // namespace xpuview::access
