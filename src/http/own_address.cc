#include "http/own_address.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>

#include <array>

#include "http/handles.h"

namespace xpuview::http {

std::string OwnAddress(bool takes_v6) {
  ifaddrs* first = nullptr;
  getifaddrs(&first);
  const Owned<ifaddrs> all(first, freeifaddrs);
  std::string v6;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || (entry->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP) {
      continue;
    }
    const bool is_v4 = entry->ifa_addr->sa_family == AF_INET;
    std::array<char, NI_MAXHOST> text{};
    if ((!is_v4 && entry->ifa_addr->sa_family != AF_INET6) ||
        getnameinfo(entry->ifa_addr, is_v4 ? sizeof(sockaddr_in) : sizeof(sockaddr_in6),
                    text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) != 0) {
      continue;
    }
    std::string address = text.data();
    // These are of one link alone.
    if (address.starts_with("169.254.") || address.starts_with("fe80:")) continue;
    if (is_v4) return address;
    if (takes_v6 && v6.empty()) v6 = '[' + address + ']';
  }
  return v6.empty() ? "127.0.0.1" : v6;
}

}  // namespace xpuview::http
