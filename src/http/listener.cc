#include "http/listener.h"

#include <arpa/inet.h>
#include <event2/util.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "base/text.h"
#include "http/server.h"

namespace xpuview::http {
namespace {

struct Endpoint {
  Peer host;
  int port = 0;
};

Endpoint EndpointOf(const sockaddr_storage& address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  int port = 0;
  if (address.ss_family == AF_INET) {
    const auto& four = reinterpret_cast<const sockaddr_in&>(address);
    inet_ntop(AF_INET, &four.sin_addr, text.data(), text.size());
    port = ntohs(four.sin_port);
  } else if (address.ss_family == AF_INET6) {
    const auto& six = reinterpret_cast<const sockaddr_in6&>(address);
    const bool is_mapped = IN6_IS_ADDR_V4MAPPED(&six.sin6_addr);
    inet_ntop(is_mapped ? AF_INET : AF_INET6, &six.sin6_addr.s6_addr[is_mapped ? 12 : 0],
              text.data(), text.size());
    port = ntohs(six.sin6_port);
  }
  const std::string host = text.data();
  return {{host, host.starts_with("127.") || host == "::1"}, port};
}

void SetOption(int socket, int level, int option, int value) {
  setsockopt(socket, level, option, &value, sizeof value);
}

Failure CannotListen(const std::string& address, int error) {
  const char* advice = "";
  if (error == EADDRINUSE) advice = ". Stop what listens there, or choose another port";
  if (error == EADDRNOTAVAIL) advice = ". It is not an address of this machine";
  if (error == EACCES) advice = ". A port below 1024 needs privileges";
  return Fail("cannot listen on {}: {}{}", address, std::strerror(error), advice);
}

bool HasIpv6() { return Descriptor(socket(AF_INET6, SOCK_STREAM, 0)).get() >= 0; }

Result<Owned<addrinfo>> Resolve(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  std::string_view host = std::string_view(address).substr(0, colon);
  const bool is_bracketed = host.starts_with('[') && ConsumeSuffix(host, "]");
  if (is_bracketed) host.remove_prefix(1);
  const std::int64_t port =
      colon == std::string::npos ? -1 : ParseInt(address.substr(colon + 1)).value_or(-1);
  if (port < 0 || port > 65535 || Contains(host, ":") != is_bracketed) {
    return FailAs(ErrorKind::kUsage,
                  "cannot listen on '{}': write HOST:PORT, [IPV6]:PORT or :PORT, with a port of 0 "
                  "to 65535",
                  Excerpt(address));
  }
  if (host.empty()) host = HasIpv6() ? "::" : "0.0.0.0";
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICSERV;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const int error =
      getaddrinfo(std::string(host).c_str(), std::to_string(port).c_str(), &hints, &found);
  if (error != 0) {
    return Fail("cannot listen on {}: cannot find the host '{}': {}", address, host,
                gai_strerror(error));
  }
  return Owned<addrinfo>(found, freeaddrinfo);
}

const addrinfo* Choose(const addrinfo* found) {
  const addrinfo* chosen = found;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  return chosen != nullptr ? chosen : found;
}

}  // namespace

Result<bool> NamesLoopback(const std::string& address) {
  ASSIGN_OR_RETURN(const Owned<addrinfo> found, Resolve(address));
  const addrinfo* chosen = Choose(found.get());
  sockaddr_storage copy{};
  std::memcpy(&copy, chosen->ai_addr, std::min<std::size_t>(chosen->ai_addrlen, sizeof copy));
  return EndpointOf(copy).host.is_loopback;
}

Result<Listener> OpenListener(const std::string& address) {
  ASSIGN_OR_RETURN(const Owned<addrinfo> found, Resolve(address));
  const addrinfo* chosen = Choose(found.get());
  Descriptor owned(socket(chosen->ai_family, SOCK_STREAM, 0));
  const int number = owned.get();
  if (number < 0) return CannotListen(address, errno);
  evutil_make_socket_nonblocking(number);
  evutil_make_socket_closeonexec(number);
  SetOption(number, SOL_SOCKET, SO_REUSEADDR, 1);
  if (chosen->ai_family == AF_INET6) SetOption(number, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  sockaddr_storage bound{};
  socklen_t size = sizeof bound;
  if (bind(number, chosen->ai_addr, chosen->ai_addrlen) != 0 || listen(number, SOMAXCONN) != 0 ||
      getsockname(number, reinterpret_cast<sockaddr*>(&bound), &size) != 0) {
    return CannotListen(address, errno);
  }
  const auto [host, port] = EndpointOf(bound);
  const std::string name = Contains(host.address, ":") ? '[' + host.address + ']' : host.address;
  return Listener{std::move(owned), fmt::format("{}:{}", name, port), host.is_loopback};
}

Peer PeerOf(int socket) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  getpeername(socket, reinterpret_cast<sockaddr*>(&address), &size);
  return EndpointOf(address).host;
}

void TuneAccepted(int socket) {
  SetOption(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  // Else the kernel takes megabytes at once, and a slow reader seems to stall between them.
  SetOption(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, 256 << 10);
  // For a client that vanishes from a quiet stream without a word.
  SetOption(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  SetOption(socket, IPPROTO_TCP, TCP_KEEPINTVL, 10);
  SetOption(socket, IPPROTO_TCP, TCP_KEEPCNT, 3);
#ifdef TCP_KEEPIDLE
  SetOption(socket, IPPROTO_TCP, TCP_KEEPIDLE, 30);
#endif
}

std::size_t MakeRoomFor(std::size_t connections) {
  constexpr rlim_t kOtherFiles = 512;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t wanted = connections + kOtherFiles;
  if (limit.rlim_cur < wanted) {
    const rlimit raised{std::min(wanted, limit.rlim_max), limit.rlim_max};
    if (setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  }
  const rlim_t room = limit.rlim_cur - std::min(kOtherFiles, limit.rlim_cur / 2);
  return std::min<rlim_t>(connections, room);
}

}  // namespace xpuview::http
