#pragma once

#include <string>

namespace xpuview::http {

// At which other machines are likely to reach this one, as a URL has it: that of the first network
// interface that has one, IPv4 before IPv6. Loopback's if none has.
std::string OwnAddress(bool takes_v6);

}  // namespace xpuview::http
