#include "http/roster.h"

#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>

#include <algorithm>

#include "base/log.h"

namespace xpuview::http {

Roster::Roster(event_base* base, const ServerOptions& options, std::atomic<std::size_t>& count)
    : base_(base),
      options_(options),
      count_(count),
      lingerer_(base),
      tidy_(event_new(
                base, -1, 0, [](int, short, void* self) { static_cast<Roster*>(self)->Tidy(); },
                this),
            event_free) {}

Roster::~Roster() {
  for (bufferevent* socket : expected_) bufferevent_decref(socket);
  count_ = 0;
}

// libevent 2.1 tells of a connection only with its first request. But once it has accepted one,
// that is the argument of the socket's callbacks, and Tidy runs before any of them can.
void Roster::Expect(bufferevent* socket) {
  bufferevent_incref(socket);
  expected_.push_back(socket);
  event_active(tidy_.get(), 0, 0);
}

Connection* Roster::Find(bufferevent* socket) const {
  const auto found = by_socket_.find(socket);
  return found != by_socket_.end() ? found->second : nullptr;
}

void Roster::Sweep() {
  const Milliseconds now = Uptime();
  for (const auto& [connection, owned] : connections_) connection->CutIfOverdue(now);
  lingerer_.Sweep(now);
}

void Roster::WindDown() {
  is_winding_down_ = true;
  for (const auto& [connection, owned] : connections_) connection->WindDown();
  event_active(tidy_.get(), 0, 0);
}

void Roster::OnOver(Connection& connection) {
  by_socket_.erase(connection.socket());
  over_.push_back(&connection);
  event_active(tidy_.get(), 0, 0);
}

void Roster::OnUnsent(Connection& connection, std::size_t before) {
  // So that one reply, however large, leaves room for the others.
  const std::size_t most_of_one = options_.most_unsent_bytes / 2;
  unsent_ -= std::min(before, most_of_one);
  unsent_ += std::min(connection.unsent(), most_of_one);
  if (connection.unsent() <= before) return;
  while (unsent_ > options_.most_unsent_bytes) CutSlowest(connection);
}

void Roster::CutSlowest(const Connection& spared) {
  Connection* slowest = nullptr;
  for (const auto& [other, owned] : connections_) {
    if (other == &spared || other->unsent() == 0) continue;
    if (slowest == nullptr || other->moved_at() < slowest->moved_at()) slowest = other;
  }
  Log(Level::kWarning, "cut the slowest client, as too much waits to be sent",
      {{"peer", slowest->peer().address}});
  slowest->Cut();
}

void Roster::Tidy() {
  for (Connection* connection : std::exchange(over_, {})) {
    const auto count = count_of_peer_.find(connection->peer().address);
    if (--count->second == 0) count_of_peer_.erase(count);
    connections_.erase(connection);
  }
  for (bufferevent* socket : std::exchange(expected_, {})) {
    void* wire = nullptr;
    bufferevent_getcb(socket, nullptr, nullptr, nullptr, &wire);
    if (wire != nullptr) Enrol(static_cast<evhttp_connection*>(wire));
    bufferevent_decref(socket);
  }
  count_ = connections_.size();
  if (is_winding_down_ && connections_.empty()) event_base_loopexit(base_, nullptr);
}

void Roster::Enrol(evhttp_connection* wire) {
  constexpr Milliseconds kBetweenWarnings = 10'000;
  bufferevent* socket = evhttp_connection_get_bufferevent(wire);
  Peer peer = PeerOf(bufferevent_getfd(socket));
  if (peer.address.empty() || is_winding_down_) return evhttp_connection_free(wire);

  const auto count = count_of_peer_.find(peer.address);
  const std::size_t of_peer = count != count_of_peer_.end() ? count->second : 0;
  if (const std::string_view limit = LimitReached(options_, peer, connections_.size(), of_peer);
      !limit.empty()) {
    if (Uptime() >= quiet_until_) {
      quiet_until_ = Uptime() + kBetweenWarnings;
      Log(Level::kWarning, "refusing connections", {{"peer", peer.address}, {"limit", limit}});
    }
    return evhttp_connection_free(wire);
  }
  ++count_of_peer_[peer.address];
  Connection::Owner& owner = *this;
  auto connection = std::make_unique<Connection>(wire, std::move(peer), options_, owner);
  Connection* key = connection.get();
  by_socket_[socket] = key;
  connections_[key] = std::move(connection);
}

std::string_view LimitReached(const ServerOptions& options, const Peer& peer, std::size_t in_all,
                              std::size_t of_peer) {
  if (in_all >= options.most_connections) return "connections";
  // A proxy or a port forward on this machine speaks for many.
  if (!peer.is_loopback && of_peer >= options.most_connections_of_peer &&
      !(options.speaks_for_many && options.speaks_for_many(peer.address))) {
    return "connections of one client";
  }
  return {};
}

}  // namespace xpuview::http
