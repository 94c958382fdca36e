#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace xpuview::net {

struct Url {
  std::string scheme;
  std::string host;  // An IPv6 address keeps its brackets.
  std::string port;  // The scheme's own when none is written.
  std::string path;  // Without a final slash, so empty for the root.

  // Drops any user, password, query and fragment, so the result is safe to print.
  static Result<Url> Parse(const std::string& text);
  std::string Authority() const { return host + ':' + port; }
  std::string ToString() const { return scheme + "://" + Authority() + path; }
};

// The `user` or `user:password` of a URL, decoded. Empty if it has none.
std::string UserInfoOf(const std::string& text);

// Escapes all but letters, digits and `-._~`, for one path segment or query value.
std::string PercentEncode(std::string_view text);

}  // namespace xpuview::net
