// The server's sockets, as the system sees them.
#pragma once

#include <cstddef>
#include <string>

#include "base/result.h"
#include "http/handles.h"

namespace xpuview::http {

struct Listener {
  Descriptor socket;
  std::string authority;  // 127.0.0.1:8750 or [::1]:8750.
  bool is_loopback = false;
};

// kUsage for an address that is not HOST:PORT, [V6]:PORT or :PORT. Of a name's addresses it takes
// one, IPv4 for choice; with no host it takes all, of both families.
Result<Listener> OpenListener(const std::string& address);

struct Peer {
  std::string address;  // IPv4 is dotted, even on an IPv6 socket. Empty if it has already gone.
  bool is_loopback = false;
};
Peer PeerOf(int socket);

void TuneAccepted(int socket);

// Raises the process's limit on open files, and returns for how many of those connections it has
// room beside the rest of the program.
std::size_t MakeRoomFor(std::size_t connections);

}  // namespace xpuview::http
