#include "net/proxy.h"

#include <arpa/inet.h>

#include <array>
#include <cstdlib>
#include <optional>

#include "base/text.h"

namespace xpuview::net {
namespace {

struct Address {
  std::array<unsigned char, 16> bytes{};
  int bits = 0;
  bool operator==(const Address&) const = default;
};

std::optional<Address> ParseAddress(std::string_view host) {
  if (ConsumePrefix(host, "[")) ConsumeSuffix(host, "]");
  const std::string text(host);
  Address address;
  if (inet_pton(AF_INET, text.c_str(), address.bytes.data()) == 1) {
    address.bits = 32;
  } else if (inet_pton(AF_INET6, text.c_str(), address.bytes.data()) == 1) {
    address.bits = 128;
  } else {
    return std::nullopt;
  }
  return address;
}

bool InNetwork(const Address& address, std::string_view cidr) {
  const std::size_t slash = cidr.find('/');
  const std::optional<Address> network = ParseAddress(cidr.substr(0, slash));
  const std::optional<std::int64_t> length = ParseInt(cidr.substr(slash + 1));
  if (!network || !length || network->bits != address.bits || *length < 0 ||
      *length > address.bits) {
    return false;
  }
  for (std::int64_t bit = 0; bit < *length; ++bit) {
    if (((address.bytes[bit / 8] ^ network->bytes[bit / 8]) & (0x80 >> (bit % 8))) != 0) {
      return false;
    }
  }
  return true;
}

// Whether one entry of NO_PROXY covers `url`.
bool Exempts(std::string_view entry, const Url& url) {
  if (entry == "*") return true;
  const std::optional<Address> address = ParseAddress(url.host);
  if (Contains(entry, "/")) return address && InNetwork(*address, entry);
  if (const std::size_t colon = entry.rfind(':');
      colon != std::string_view::npos && !ParseAddress(entry)) {
    if (entry.substr(colon + 1) != url.port) return false;
    entry = entry.substr(0, colon);
  }
  if (entry.empty()) return false;
  if (address) return address == ParseAddress(entry);
  const std::string host = Lowercase(url.host);
  if (entry.starts_with("*.")) entry.remove_prefix(1);
  if (entry.starts_with('.')) return host.ends_with(entry);
  return host == entry || host.ends_with(fmt::format(".{}", entry));
}

}  // namespace

std::string ProcessEnvironment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool IsLoopback(std::string_view host) {
  const std::optional<Address> address = ParseAddress(host);
  if (!address) return host == "localhost";
  return InNetwork(*address, "127.0.0.0/8") || InNetwork(*address, "::1/128");
}

bool IsAddress(std::string_view host) { return ParseAddress(host).has_value(); }

bool IsRange(std::string_view text) { return InRange(text.substr(0, text.find('/')), text); }

bool InRange(std::string_view host, std::string_view range) {
  const std::optional<Address> address = ParseAddress(host);
  if (!address) return false;
  return Contains(range, "/") ? InNetwork(*address, range) : address == ParseAddress(range);
}

std::string ProxyFromEnvironment(const Url& url, const Environment& environment) {
  const auto either_case = [&](const char* name) {
    const std::string value = environment(name);
    return value.empty() ? environment(Lowercase(name).c_str()) : value;
  };
  if (IsLoopback(url.host)) return {};
  const std::string exemptions = Lowercase(either_case("NO_PROXY"));
  for (const std::string_view entry : Split(exemptions, ',')) {
    if (Exempts(Trim(entry), url)) return {};
  }
  const std::string proxy = either_case(url.scheme == "https" ? "HTTPS_PROXY" : "HTTP_PROXY");
  return proxy.empty() || Contains(proxy, "://") ? proxy : "http://" + proxy;
}

}  // namespace xpuview::net
