#include "http/forwarder.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <list>
#include <mutex>
#include <thread>

#include "base/text.h"
#include "base/time.h"
#include "http/mailbox.h"
#include "http/sigpipe.h"
#include "http/tls.h"

namespace xpuview::http {
namespace {

constexpr int kLongestSilenceSeconds = 300;
constexpr Milliseconds kLongestIdle = 30'000;
constexpr timeval kSweepPeriod = {0, 200'000};

// Spares both ends most of a handshake, of which a change of leader brings one for each agent.
struct Ticket {
  std::string certificate_digest;  // Of the server that gave it, which need not show that again.
  Owned<SSL_SESSION> session{nullptr, SSL_SESSION_free};
};

// A connection, and the errand that it is on, if any.
struct Channel {
  std::string url;
  std::string certificate_digest;
  std::vector<Channel*>& idle;  // It is there while it has no errand, the latest last.
  std::optional<Forwarder::Errand> errand;
  Milliseconds idle_since = 0;
  // It is freed by the next sweep, as libevent goes on using it after a callback.
  bool is_spent = false;
  Owned<evhttp_connection> wire{nullptr, evhttp_connection_free};  // Last, as it calls back.

  void Finish(Result<Response> outcome) {
    is_spent |= !outcome;
    idle_since = Uptime();
    if (!errand) return;
    idle.push_back(this);
    std::exchange(errand, std::nullopt)->done(std::move(outcome));
  }
};

int ShowsItsCertificate(X509_STORE_CTX* store, void* /*context*/) {
  const auto* session = static_cast<const SSL*>(
      X509_STORE_CTX_get_ex_data(store, SSL_get_ex_data_X509_STORE_CTX_idx()));
  const auto* channel = static_cast<const Channel*>(SSL_get_app_data(session));
  const std::string digest = DigestOf(X509_STORE_CTX_get0_cert(store));
  if (!digest.empty() && digest == channel->certificate_digest) return 1;
  X509_STORE_CTX_set_error(store, X509_V_ERR_CERT_REJECTED);
  return 0;
}

// It keeps a copy, and gives out copies, as OpenSSL spoils the session of a connection that breaks.
int KeepTicket(SSL* connection, SSL_SESSION* session) {
  auto* ticket = static_cast<Ticket*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(connection)));
  const auto* channel = static_cast<const Channel*>(SSL_get_app_data(connection));
  *ticket = {channel->certificate_digest, {SSL_SESSION_dup(session), SSL_SESSION_free}};
  return 0;
}

void OnReply(evhttp_request* reply, void* context) {
  auto& channel = *static_cast<Channel*>(context);
  const int status = reply != nullptr ? evhttp_request_get_response_code(reply) : 0;
  if (status < 200 || status >= 600) {
    return channel.Finish(FailAs(ErrorKind::kNotReady, "the connection to {} failed", channel.url));
  }
  Response response{status};
  for (const evkeyval* header = evhttp_request_get_input_headers(reply)->tqh_first;
       header != nullptr; header = header->next.tqe_next) {
    response.headers.emplace_back(Lowercase(header->key), header->value);
  }
  evbuffer* body = evhttp_request_get_input_buffer(reply);
  response.body.resize(evbuffer_get_length(body));
  evbuffer_remove(body, response.body.data(), response.body.size());
  channel.Finish(std::move(response));
}

}  // namespace

// Only its thread touches libevent.
struct Forwarder::Parts {
  void Run();
  std::vector<Errand> TakeArrived();
  void OnBell();
  void Sweep();
  Channel& ChannelFor(const Errand& errand);
  void Carry(Errand errand);

  Owned<SSL_CTX> tls{SSL_CTX_new(TLS_client_method()), SSL_CTX_free};
  Owned<event_base> base{event_base_new(), event_base_free};
  std::shared_ptr<Mailbox> mailbox;  // For its bell.
  Ticket ticket;
  std::vector<Channel*> idle;
  std::list<Channel> channels;

  std::atomic<bool> is_ending = false;
  std::mutex mutex;  // Guards the next.
  std::vector<Errand> arrived;
  std::thread thread;
};

void Forwarder::Parts::Run() {
  BlockSigpipe();
  const auto on_bell = [](int, short, void* self) { static_cast<Parts*>(self)->OnBell(); };
  const auto on_sweep = [](int, short, void* self) { static_cast<Parts*>(self)->Sweep(); };
  const Owned<event> bell(
      event_new(base.get(), mailbox->bell(), EV_READ | EV_PERSIST, on_bell, this), event_free);
  const Owned<event> sweep(event_new(base.get(), -1, EV_PERSIST, on_sweep, this), event_free);
  event_add(bell.get(), nullptr);
  event_add(sweep.get(), &kSweepPeriod);
  event_base_dispatch(base.get());
  event_del(bell.get());
  event_del(sweep.get());
  const auto stopping = FailAs(ErrorKind::kNotReady, "the server is stopping");
  for (Channel& channel : channels) channel.Finish(stopping);
  for (Errand& errand : TakeArrived()) errand.done(stopping);
  idle.clear();
  channels.clear();
  // libevent closes a freed socket from its loop.
  event_base_loop(base.get(), EVLOOP_NONBLOCK);
}

std::vector<Forwarder::Errand> Forwarder::Parts::TakeArrived() {
  const std::lock_guard lock(mutex);
  return std::exchange(arrived, {});
}

void Forwarder::Parts::OnBell() {
  mailbox->Deliver();
  const bool ends = is_ending;
  for (Errand& errand : TakeArrived()) Carry(std::move(errand));
  if (ends) event_base_loopbreak(base.get());
}

void Forwarder::Parts::Sweep() {
  const Milliseconds now = Uptime();
  for (Channel& channel : channels) {
    if (channel.errand && !channel.errand->is_wanted()) {
      channel.Finish(FailAs(ErrorKind::kNotReady, "{} has not answered", channel.url));
    }
    channel.is_spent |= !channel.errand && now - channel.idle_since > kLongestIdle;
  }
  std::erase_if(idle, [](const Channel* channel) { return channel->is_spent; });
  channels.remove_if([](const Channel& channel) { return !channel.errand && channel.is_spent; });
}

Channel& Forwarder::Parts::ChannelFor(const Errand& errand) {
  while (!idle.empty()) {
    Channel& channel = *idle.back();
    idle.pop_back();
    channel.is_spent |=
        channel.url != errand.url || channel.certificate_digest != errand.certificate_digest;
    if (!channel.is_spent) return channel;
  }
  Channel& channel = channels.emplace_back(Channel{errand.url, errand.certificate_digest, idle});
  const Owned<evhttp_uri> uri(evhttp_uri_parse(errand.url.c_str()), evhttp_uri_free);
  if (!uri || evhttp_uri_get_host(uri.get()) == nullptr) return channel;
  std::string host = evhttp_uri_get_host(uri.get());
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  const bool is_secure = errand.url.starts_with("https:");
  bufferevent* socket = nullptr;
  if (is_secure) {
    SSL* session = SSL_new(tls.get());
    if (session == nullptr) return channel;
    SSL_set_app_data(session, &channel);
    if (ticket.session && ticket.certificate_digest == errand.certificate_digest) {
      const Owned<SSL_SESSION> copy(SSL_SESSION_dup(ticket.session.get()), SSL_SESSION_free);
      SSL_set_session(session, copy.get());
    }
    socket = bufferevent_openssl_socket_new(base.get(), -1, session, BUFFEREVENT_SSL_CONNECTING,
                                            BEV_OPT_CLOSE_ON_FREE | BEV_OPT_DEFER_CALLBACKS);
    // Given no socket, libevent would make one without TLS.
    if (socket == nullptr) return channel;
  }
  const int port = evhttp_uri_get_port(uri.get());
  channel.wire.reset(
      evhttp_connection_base_bufferevent_new(base.get(), nullptr, socket, host.c_str(),
                                             static_cast<std::uint16_t>(port >= 0   ? port
                                                                        : is_secure ? 443
                                                                                    : 80)));
  if (!channel.wire) return channel;
  evhttp_connection_set_timeout(channel.wire.get(), kLongestSilenceSeconds);
  const auto on_close = [](evhttp_connection*, void* closed) {
    static_cast<Channel*>(closed)->is_spent = true;
  };
  evhttp_connection_set_closecb(channel.wire.get(), on_close, &channel);
  return channel;
}

void Forwarder::Parts::Carry(Errand errand) {
  Channel& channel = ChannelFor(errand);
  const Request request = std::move(errand.request);
  channel.errand = std::move(errand);
  evhttp_request* sent = channel.wire ? evhttp_request_new(OnReply, &channel) : nullptr;
  if (sent == nullptr) return OnReply(nullptr, &channel);
  for (const auto& [name, value] : request.headers) {
    evhttp_add_header(evhttp_request_get_output_headers(sent), name.c_str(), value.c_str());
  }
  evbuffer_add(evhttp_request_get_output_buffer(sent), request.body.data(), request.body.size());
  const std::string target = request.path + (request.query.empty() ? "" : "?") + request.query;
  const evhttp_cmd_type method = request.method == "POST" ? EVHTTP_REQ_POST : EVHTTP_REQ_GET;
  if (evhttp_make_request(channel.wire.get(), sent, method, target.c_str()) != 0) {
    return OnReply(nullptr, &channel);
  }
  // Or a body would wait for the acknowledgement of its headers.
  const int yes = 1;
  setsockopt(bufferevent_getfd(evhttp_connection_get_bufferevent(channel.wire.get())), IPPROTO_TCP,
             TCP_NODELAY, &yes, sizeof yes);
}

Forwarder::Forwarder(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Result<std::unique_ptr<Forwarder>> Forwarder::Start() {
  auto parts = std::make_unique<Parts>();
  if (!parts->base || !parts->tls) {
    return Fail("cannot make an event loop: {}", std::strerror(errno));
  }
  ASSIGN_OR_RETURN(parts->mailbox, Mailbox::Open());
  SSL_CTX_set_min_proto_version(parts->tls.get(), TLS1_2_VERSION);
  SSL_CTX_set_mode(parts->tls.get(), SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_verify(parts->tls.get(), SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_cert_verify_callback(parts->tls.get(), ShowsItsCertificate, nullptr);
  SSL_CTX_set_session_cache_mode(parts->tls.get(),
                                 SSL_SESS_CACHE_CLIENT | SSL_SESS_CACHE_NO_INTERNAL_STORE);
  SSL_CTX_set_app_data(parts->tls.get(), &parts->ticket);
  SSL_CTX_sess_set_new_cb(parts->tls.get(), KeepTicket);
  parts->thread = std::thread([own = parts.get()] { own->Run(); });
  return std::unique_ptr<Forwarder>(new Forwarder(std::move(parts)));
}

Forwarder::~Forwarder() {
  parts_->is_ending = true;
  parts_->mailbox->Ring();
  parts_->thread.join();
}

void Forwarder::Send(Errand errand) {
  {
    const std::lock_guard lock(parts_->mutex);
    parts_->arrived.push_back(std::move(errand));
  }
  parts_->mailbox->Ring();
}

}  // namespace xpuview::http
