// How a browser keeps a token. The cookie, which no script can read, has it encrypted, and the key
// comes in a header, which only our own pages can send. So the cookie is of no use to a forged
// request, nor to another port of the same host, and the server remembers nothing.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "http/exchange.h"

namespace xpuview::access {

// In lower case. The console sends it with every request.
inline constexpr std::string_view kConsoleHeader = "xpuview-console";

struct SealedToken {
  std::string key;  // For the console's header.
  http::Fields cookies;
};

// For the browser that sent `request`, and the pages under `base_path`. kUsage for a token that is
// too long.
Result<SealedToken> SealToken(std::string_view token, const http::Request& request,
                              std::string_view base_path);
// The headers that remove those cookies.
http::Fields ForgetToken(const http::Request& request, std::string_view base_path);
// Absent unless the request has the cookies and their key.
std::optional<std::string> UnsealToken(const http::Request& request);

}  // namespace xpuview::access
