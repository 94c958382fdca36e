#pragma once

#include <cstddef>
#include <memory>

#include "base/time.h"
#include "http/listener.h"
#include "http/mailbox.h"
#include "http/server.h"

struct bufferevent;
struct evbuffer;
struct evbuffer_cb_info;
struct evhttp_connection;
struct evhttp_request;

namespace xpuview::http {

// One client's connection: what libevent's lacks in deadlines and bounds, and the reply that is
// under way. For the server's thread only.
class Connection {
 public:
  class Owner {
   public:
    // It has been cut or has closed, and is to be destroyed once libevent's callback has returned.
    virtual void OnOver(Connection& connection) = 0;
    virtual void OnUnsent(Connection& connection, std::size_t before) = 0;
    // It is closing on a request that was not read to its end.
    virtual void OnRefused(int socket) = 0;

   protected:
    ~Owner() = default;
  };

  Connection(evhttp_connection* wire, Peer peer, const ServerOptions& options, Owner& owner);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  bufferevent* socket() const { return socket_; }
  const Peer& peer() const { return peer_; }
  // None once it is over.
  std::size_t unsent() const { return unsent_; }
  // When the client last took any of it.
  Milliseconds moved_at() const { return moved_at_; }

  // Null if the request is not one for the handler.
  std::shared_ptr<Exchange> Receive(evhttp_request* request, std::shared_ptr<Mailbox> mailbox);
  void Obey(Order order);

  void CutIfOverdue(Milliseconds now);
  // The server is stopping: it closes after the reply that is under way, if any.
  void WindDown();
  void Cut();

 private:
  enum class Phase {
    kArriving,  // A request or the TLS handshake.
    kWorking,
    kStreaming,
    kSending,  // All of the reply is with libevent.
    kIdle,
    kOver,
  };

  static void OnInput(evbuffer* input, const evbuffer_cb_info* change, void* context);
  static void OnOutput(evbuffer* output, const evbuffer_cb_info* change, void* context);
  static void OnSent(evhttp_request* request, void* context);
  static void OnClose(evhttp_connection* wire, void* context);

  void Enter(Phase phase);
  void Interpose();
  void Unlink();
  void PutHead(const Response& response);
  void Reply(Response response);
  void Begin(Response head);
  void Write(std::string piece);
  void End();

  evhttp_connection* wire_;  // Null once libevent has freed it.
  bufferevent* const socket_;
  const Peer peer_;
  const ServerOptions& options_;
  Owner& owner_;

  Phase phase_ = Phase::kArriving;
  Milliseconds entered_at_ = Uptime();
  evhttp_request* request_ = nullptr;  // From kWorking to kSending.
  std::shared_ptr<Link> link_;
  bool is_last_request_ = false;
  bool is_winding_down_ = false;
  bool has_answered_ = false;  // The current request, with any bytes at all.

  std::size_t unsent_ = 0;
  std::size_t largest_piece_ = 0;  // Since nothing was last unsent.
  Milliseconds moved_at_ = 0;

  // libevent's own callbacks, while ours stand before them.
  void (*on_written_)(bufferevent*, void*) = nullptr;
  void (*on_event_)(bufferevent*, short, void*) = nullptr;
};

}  // namespace xpuview::http
