#pragma once

#include <span>
#include <string>
#include <string_view>

namespace xpuview {

// Two digits for each byte, in lower case.
std::string Hex(std::string_view bytes);
std::string Hex(std::span<const unsigned char> bytes);

// So many digits from the system's source of randomness.
std::string RandomHex(std::size_t digits);

}  // namespace xpuview
