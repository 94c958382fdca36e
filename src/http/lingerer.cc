#include "http/lingerer.h"

#include <event2/event.h>
#include <fcntl.h>

#include <array>
#include <cerrno>

namespace xpuview::http {

void Lingerer::Keep(int socket) {
  constexpr std::size_t kMostGuests = 128;
  constexpr Milliseconds kStay = 2000;
  if (guests_.size() >= kMostGuests) return;
  Descriptor copy(fcntl(socket, F_DUPFD_CLOEXEC, 0));
  if (copy.get() < 0) return;
  Guest& guest =
      guests_.emplace_back(Guest{std::move(copy), Uptime() + kStay, {nullptr, event_free}});
  const auto discard = [](int from, short, void* context) {
    std::array<char, 64 << 10> bytes;
    const ssize_t size = read(from, bytes.data(), bytes.size());
    if (size > 0 || (size < 0 && errno == EAGAIN)) return;
    auto& gone = *static_cast<Guest*>(context);
    event_del(gone.readable.get());
    gone.until = 0;
  };
  guest.readable.reset(event_new(base_, guest.socket.get(), EV_READ | EV_PERSIST, discard, &guest));
  event_add(guest.readable.get(), nullptr);
}

void Lingerer::Sweep(Milliseconds now) {
  guests_.remove_if([&](const Guest& guest) { return guest.until <= now; });
}

}  // namespace xpuview::http
