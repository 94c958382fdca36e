#pragma once

#include <list>

#include "base/time.h"
#include "http/handles.h"

namespace xpuview::http {

// Discards, for a moment, what a refused client goes on sending. To close on unread bytes would
// reset the connection, and the client would never see why it was refused.
class Lingerer {
 public:
  explicit Lingerer(event_base* base) : base_(base) {}

  // Keeps a copy of the socket, unless it has too many.
  void Keep(int socket);
  void Sweep(Milliseconds now);

 private:
  struct Guest {
    Descriptor socket;
    Milliseconds until;
    Owned<event> readable;
  };

  event_base* base_;
  std::list<Guest> guests_;
};

}  // namespace xpuview::http
