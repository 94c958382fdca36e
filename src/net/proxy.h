#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "net/url.h"

namespace xpuview::net {

// Reads an environment variable; empty when it is not set.
using Environment = std::function<std::string(const char* name)>;
std::string ProcessEnvironment(const char* name);

bool IsLoopback(std::string_view host);
bool IsAddress(std::string_view host);
// A range is one address or a CIDR. None holds anything that is not an address.
bool IsRange(std::string_view text);
bool InRange(std::string_view host, std::string_view range);

// The proxy that kubectl would use for `url`, or empty for none. libcurl's own rules differ: it
// reads ALL_PROXY, ignores HTTP_PROXY and sends loopback traffic to the proxy.
std::string ProxyFromEnvironment(const Url& url, const Environment& environment);

}  // namespace xpuview::net
