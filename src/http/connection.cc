#include "http/connection.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <event2/http.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>

#include "base/log.h"
#include "http/message.h"

namespace xpuview::http {
namespace {

bool AllowsBody(int status) { return status >= 200 && status != 204 && status != 304; }

bool IsHead(evhttp_request* request) {
  return evhttp_request_get_command(request) == EVHTTP_REQ_HEAD;
}

Owned<evbuffer> BufferOf(std::string bytes) {
  Owned<evbuffer> buffer(evbuffer_new(), evbuffer_free);
  AppendBytes(std::move(bytes), buffer.get());
  return buffer;
}

}  // namespace

Connection::Connection(evhttp_connection* wire, Peer peer, const ServerOptions& options,
                       Owner& owner)
    : wire_(wire),
      socket_(evhttp_connection_get_bufferevent(wire)),
      peer_(std::move(peer)),
      options_(options),
      owner_(owner) {
  TuneAccepted(bufferevent_getfd(socket_));
  bufferevent_set_max_single_write(socket_, 1 << 20);
  evbuffer_add_cb(bufferevent_get_input(socket_), OnInput, this);
  evbuffer_add_cb(bufferevent_get_output(socket_), OnOutput, this);
  evhttp_connection_set_closecb(wire_, OnClose, this);
}

Connection::~Connection() {
  Unlink();
  phase_ = Phase::kOver;
  if (wire_ != nullptr) evhttp_connection_free(wire_);
}

std::shared_ptr<Exchange> Connection::Receive(evhttp_request* request,
                                              std::shared_ptr<Mailbox> mailbox) {
  if (phase_ == Phase::kOver) return nullptr;
  request_ = request;
  Result<Request> taken = TakeRequest(request);
  if (!taken) {
    is_last_request_ = true;
    Reply(ErrorResponse(400, "bad-request", taken.error().message));
    if (phase_ != Phase::kOver) phase_ = Phase::kArriving;  // More of it may be on its way.
    return nullptr;
  }
  taken->peer = peer_.address;
  taken->is_secure = bufferevent_openssl_get_ssl(socket_) != nullptr;
  // libevent is lenient about chunks, so what follows them is not trusted to be a request.
  is_last_request_ = taken->Header("transfer-encoding").has_value();
  Enter(Phase::kWorking);
  evhttp_request_set_on_complete_cb(request, OnSent, this);
  // libevent stops reading here, and so would not notice the client leave.
  Interpose();
  bufferevent_enable(socket_, EV_READ);
  link_ = std::make_shared<Link>();
  link_->connection = this;
  return NewExchange(std::move(*taken), link_, std::move(mailbox));
}

void Connection::Obey(Order order) {
  switch (order.kind) {
    case Order::Kind::kReply:
      return Reply(std::move(order.response));
    case Order::Kind::kBegin:
      return Begin(std::move(order.response));
    case Order::Kind::kWrite:
      return Write(std::move(order.response.body));
    case Order::Kind::kEnd:
      return End();
    case Order::Kind::kCut:
      return Cut();
  }
}

void Connection::CutIfOverdue(Milliseconds now) {
  if ((phase_ == Phase::kArriving && now - entered_at_ > options_.patience) ||
      (phase_ == Phase::kIdle && now - entered_at_ > options_.idle_timeout) ||
      (unsent_ > 0 && now - moved_at_ > options_.patience)) {
    Cut();
  }
}

void Connection::WindDown() {
  is_winding_down_ = true;
  if (link_) link_->is_open = false;
  if (phase_ == Phase::kStreaming) End();
  if (phase_ == Phase::kArriving || phase_ == Phase::kIdle) Cut();
}

void Connection::Cut() {
  if (phase_ == Phase::kOver) return;
  phase_ = Phase::kOver;
  Unlink();
  owner_.OnUnsent(*this, std::exchange(unsent_, 0));
  owner_.OnOver(*this);
}

void Connection::OnInput(evbuffer* input, const evbuffer_cb_info* change, void* context) {
  auto& self = *static_cast<Connection*>(context);
  if (change->n_added == 0) return;
  if (self.phase_ == Phase::kIdle) self.Enter(Phase::kArriving);
  // libevent bounds neither what is sent ahead during a reply nor the line that starts a chunk.
  constexpr std::size_t kOneRead = std::size_t{64} << 10;
  const ServerOptions& options = self.options_;
  if (evbuffer_get_length(input) > options.most_header_bytes + options.most_body_bytes + kOneRead) {
    self.Cut();
  }
}

void Connection::OnOutput(evbuffer* output, const evbuffer_cb_info* change, void* context) {
  auto& self = *static_cast<Connection*>(context);
  if (self.phase_ == Phase::kOver) return;
  self.has_answered_ = true;
  if (change->n_deleted > 0 || self.unsent_ == 0) self.moved_at_ = Uptime();
  const std::size_t before = std::exchange(self.unsent_, evbuffer_get_length(output));
  if (self.unsent_ == 0) self.largest_piece_ = 0;
  self.owner_.OnUnsent(self, before);
}

void Connection::OnSent(evhttp_request* /*request*/, void* context) {
  auto& self = *static_cast<Connection*>(context);
  self.has_answered_ = false;
  const bool has_next = evbuffer_get_length(bufferevent_get_input(self.socket_)) > 0;
  self.Enter(has_next ? Phase::kArriving : Phase::kIdle);
  if (self.is_winding_down_) self.Cut();
}

void Connection::OnClose(evhttp_connection* /*wire*/, void* context) {
  auto& self = *static_cast<Connection*>(context);
  self.wire_ = nullptr;
  evbuffer* output = bufferevent_get_output(self.socket_);
  evbuffer_remove_cb(bufferevent_get_input(self.socket_), OnInput, &self);
  evbuffer_remove_cb(output, OnOutput, &self);
  if (self.request_ == nullptr) {
    SSL* session = bufferevent_openssl_get_ssl(self.socket_);
    if (session != nullptr && SSL_is_init_finished(session) && evbuffer_get_length(output) == 0) {
      SSL_shutdown(session);
      ERR_clear_error();
    }
  } else if (evhttp_request_get_connection(self.request_) == nullptr) {
    // When the client leaves, libevent hands an unfinished request over to us.
    evhttp_request_free(self.request_);
  }
  if (self.phase_ == Phase::kArriving && self.has_answered_) {
    self.owner_.OnRefused(bufferevent_getfd(self.socket_));
  }
  self.Cut();
}

void Connection::Enter(Phase phase) {
  if (phase_ == Phase::kOver) return;
  phase_ = phase;
  entered_at_ = Uptime();
}

// libevent sets its callbacks anew with each write. Its reader aborts the program if it is called
// during a reply. Under TLS its writer is called late, maybe after more was written, and it would
// take that for the end of the reply.
void Connection::Interpose() {
  void* context = nullptr;
  bufferevent_getcb(socket_, nullptr, nullptr, nullptr, &context);
  if (context == this) return;
  bufferevent_getcb(socket_, nullptr, &on_written_, &on_event_, nullptr);
  const auto written = [](bufferevent* socket, void* connection) {
    const auto& self = *static_cast<Connection*>(connection);
    if (self.phase_ != Phase::kOver && self.unsent_ == 0) self.on_written_(socket, self.wire_);
  };
  const auto happened = [](bufferevent* socket, short what, void* connection) {
    const auto& self = *static_cast<Connection*>(connection);
    self.on_event_(socket, what, self.wire_);
  };
  bufferevent_setcb(socket_, nullptr, written, happened, this);
}

void Connection::Unlink() {
  if (!link_) return;
  link_->is_open = false;
  link_->connection = nullptr;
  link_.reset();
}

void Connection::PutHead(const Response& response) {
  PutHeaders(response.headers, request_);
  if (is_last_request_ || is_winding_down_) {
    evhttp_remove_header(evhttp_request_get_input_headers(request_), "Connection");
    PutHeaders({{"Connection", "close"}}, request_);
  }
}

void Connection::Reply(Response response) {
  Unlink();
  Enter(Phase::kSending);
  PutHead(response);
  // libevent would send whatever body it was given.
  if (!AllowsBody(response.status)) response.body.clear();
  if (IsHead(request_) && !response.body.empty()) {
    evhttp_add_header(evhttp_request_get_output_headers(request_), "Content-Length",
                      std::to_string(response.body.size()).c_str());
    response.body.clear();
  }
  AppendBytes(std::move(response.body), evhttp_request_get_output_buffer(request_));
  evhttp_send_reply(std::exchange(request_, nullptr), response.status, nullptr, nullptr);
  Interpose();
}

void Connection::Begin(Response head) {
  if (IsHead(request_) || !AllowsBody(head.status)) {
    return Reply({head.status, std::move(head.headers)});
  }
  // To HTTP/1.0 with keep-alive, libevent would announce an empty body.
  evkeyvalq* asked = evhttp_request_get_input_headers(request_);
  while (const char* wish = evhttp_find_header(asked, "Connection")) {
    is_last_request_ |= evutil_ascii_strcasecmp(wish, "close") == 0;
    evhttp_remove_header(asked, "Connection");
  }
  Enter(Phase::kStreaming);
  PutHead(head);
  evhttp_send_reply_start(request_, head.status, nullptr);
  Interpose();
  Write(std::move(head.body));
  if (is_winding_down_) End();
}

void Connection::Write(std::string piece) {
  if (phase_ != Phase::kStreaming || piece.empty()) return;
  largest_piece_ = std::max(largest_piece_, piece.size());
  if (unsent_ + piece.size() > largest_piece_ + options_.most_lag_bytes) {
    Log(Level::kWarning, "cut a stream whose client fell behind", {{"peer", peer_.address}});
    return Cut();
  }
  evhttp_send_reply_chunk(request_, BufferOf(std::move(piece)).get());
  Interpose();
}

void Connection::End() {
  if (phase_ != Phase::kStreaming) return;
  Unlink();
  Enter(Phase::kSending);
  // For HTTP/1.0 this may close the connection there and then.
  evhttp_send_reply_end(std::exchange(request_, nullptr));
  if (phase_ == Phase::kSending) Interpose();
}

}  // namespace xpuview::http
