#include "base/hex.h"

#include <fmt/core.h>

#include <random>

namespace xpuview {

std::string Hex(std::string_view bytes) {
  return Hex({reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()});
}

std::string Hex(std::span<const unsigned char> bytes) {
  std::string hex;
  for (const unsigned char byte : bytes) hex += fmt::format("{:02x}", byte);
  return hex;
}

std::string RandomHex(std::size_t digits) {
  std::random_device random;
  std::string hex;
  while (hex.size() < digits) hex += fmt::format("{:08x}", random());
  hex.resize(digits);
  return hex;
}

}  // namespace xpuview
