#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "http/connection.h"
#include "http/lingerer.h"

namespace xpuview::http {

// All connections, and the limits that they share. For the server's thread only.
class Roster final : private Connection::Owner {
 public:
  // All must outlive it. It keeps `count` at the number of connections.
  Roster(event_base* base, const ServerOptions& options, std::atomic<std::size_t>& count);
  ~Roster();

  // Is told of the socket that libevent is about to make a connection of.
  void Expect(bufferevent* socket);
  // Null for one that is not on the roster.
  Connection* Find(bufferevent* socket) const;

  void Sweep();
  void WindDown();

 private:
  void OnOver(Connection& connection) override;
  void OnUnsent(Connection& connection, std::size_t before) override;
  void OnRefused(int socket) override { lingerer_.Keep(socket); }

  void Tidy();
  void Enrol(evhttp_connection* wire);
  void CutSlowest(const Connection& spared);

  event_base* const base_;
  const ServerOptions& options_;
  std::atomic<std::size_t>& count_;
  Lingerer lingerer_;
  Owned<event> tidy_;  // Runs Tidy outside libevent's callbacks, which go on using a connection.
  std::vector<bufferevent*> expected_;
  std::vector<Connection*> over_;
  std::unordered_map<Connection*, std::unique_ptr<Connection>> connections_;
  std::unordered_map<bufferevent*, Connection*> by_socket_;
  std::unordered_map<std::string, std::size_t> count_of_peer_;
  std::size_t unsent_ = 0;
  Milliseconds quiet_until_ = 0;  // For the log.
  bool is_winding_down_ = false;
};

// Names the limit that forbids one more connection from that peer. Empty if none does.
std::string_view LimitReached(const ServerOptions& options, const Peer& peer, std::size_t in_all,
                              std::size_t of_peer);

}  // namespace xpuview::http
