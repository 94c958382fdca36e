#include "http/server.h"

#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <optional>
#include <thread>

#include "base/log.h"
#include "http/listener.h"
#include "http/mailbox.h"
#include "http/roster.h"
#include "http/sigpipe.h"
#include "http/tls.h"

namespace xpuview::http {
namespace {

constexpr int kMethods = EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST | EVHTTP_REQ_OPTIONS |
                         EVHTTP_REQ_PUT | EVHTTP_REQ_PATCH | EVHTTP_REQ_DELETE | EVHTTP_REQ_TRACE;
constexpr std::size_t kAcceptedAtOnce = 64;

timeval AsTimeval(Milliseconds duration) {
  return {static_cast<time_t>(duration / 1000), static_cast<suseconds_t>(duration % 1000 * 1000)};
}

// The socket stays readable, so to go on would be to spin. The next sweep tries again.
void PauseAccepting(evconnlistener* listener, void* /*http*/) {
  Log(Level::kWarning, "cannot accept a connection", {{"error", std::strerror(errno)}});
  evconnlistener_disable(listener);
}

void LogForLibevent(int severity, const char* message) {
  if (severity >= EVENT_LOG_WARN) Log(Level::kWarning, "libevent warns", {{"error", message}});
}

}  // namespace

// From Start on, only the server's thread touches libevent, which therefore needs no locks.
struct Server::Parts {
  Status Open(Descriptor socket);
  void Run();
  bufferevent* NewSocket();
  void OnRequest(evhttp_request* request) const;
  void OnBell();
  void Sweep();
  void ResumeAccepting() const;
  void Close();

  ServerOptions options;
  std::string url;
  bool is_loopback = false;
  std::mutex certificate_mutex;  // Only the server's thread changes it.
  std::optional<Certificate> certificate;
  Handler handler;
  std::shared_ptr<Mailbox> mailbox;

  Owned<event_base> base{nullptr, event_base_free};
  Owned<evhttp> http{nullptr, evhttp_free};
  evhttp_bound_socket* bound = nullptr;  // Null once it is stopping.
  Owned<event> bell{nullptr, event_free};
  Owned<event> sweep{nullptr, event_free};
  Owned<event> resume{nullptr, event_free};
  std::optional<Roster> roster;
  std::size_t accepted = 0;

  std::atomic<std::size_t> connections = 0;
  std::atomic<Milliseconds> grace = -1;  // Negative until Stop.
  std::mutex mutex;                      // Guards the thread.
  std::thread thread;
};

Status Server::Parts::Open(Descriptor socket) {
  static std::once_flag once;
  std::call_once(once, [] { event_set_log_callback(LogForLibevent); });
  ASSIGN_OR_RETURN(mailbox, Mailbox::Open());
  base.reset(event_base_new());
  if (base) http.reset(evhttp_new(base.get()));
  if (!http) return Fail("cannot make an event loop: {}", std::strerror(errno));
  evconnlistener* listener =
      evconnlistener_new(base.get(), nullptr, nullptr,
                         LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, socket.Release());
  evconnlistener_set_error_cb(listener, PauseAccepting);
  bound = evhttp_bind_listener(http.get(), listener);
  roster.emplace(base.get(), options, connections);

  evhttp_set_allowed_methods(http.get(), kMethods);
  evhttp_set_default_content_type(http.get(), nullptr);
  evhttp_set_max_body_size(http.get(), static_cast<ev_ssize_t>(options.most_body_bytes));
  evhttp_set_max_headers_size(http.get(), static_cast<ev_ssize_t>(options.most_header_bytes));
  const auto on_accept = [](event_base*, void* self) {
    return static_cast<Parts*>(self)->NewSocket();
  };
  const auto on_request = [](evhttp_request* request, void* self) {
    static_cast<Parts*>(self)->OnRequest(request);
  };
  const auto on_bell = [](int, short, void* self) { static_cast<Parts*>(self)->OnBell(); };
  const auto on_sweep = [](int, short, void* self) { static_cast<Parts*>(self)->Sweep(); };
  const auto on_resume = [](int, short, void* self) {
    static_cast<Parts*>(self)->ResumeAccepting();
  };
  evhttp_set_bevcb(http.get(), on_accept, this);
  evhttp_set_gencb(http.get(), on_request, this);
  bell.reset(event_new(base.get(), mailbox->bell(), EV_READ | EV_PERSIST, on_bell, this));
  sweep.reset(event_new(base.get(), -1, EV_PERSIST, on_sweep, this));
  resume.reset(event_new(base.get(), -1, 0, on_resume, this));
  const timeval period = AsTimeval(
      std::clamp<Milliseconds>(std::min(options.patience, options.idle_timeout) / 10, 1, 1000));
  event_add(bell.get(), nullptr);
  event_add(sweep.get(), &period);
  return {};
}

void Server::Parts::Run() {
  BlockSigpipe();
  mailbox->Claim();
  event_base_dispatch(base.get());
  Close();
}

bufferevent* Server::Parts::NewSocket() {
  bufferevent* socket = nullptr;
  if (!certificate) {
    socket = bufferevent_socket_new(base.get(), -1, BEV_OPT_CLOSE_ON_FREE);
  } else {
    const std::lock_guard lock(certificate_mutex);
    certificate->Refresh();
    if (ssl_st* session = certificate->NewSession()) {
      socket = bufferevent_openssl_socket_new(base.get(), -1, session, BUFFEREVENT_SSL_ACCEPTING,
                                              BEV_OPT_CLOSE_ON_FREE);
    }
  }
  // Memory has run out. Given no socket, libevent would make one without TLS or limits.
  if (socket == nullptr) std::abort();
  roster->Expect(socket);
  // libevent would accept all of a flood before the roster could turn any away.
  if (++accepted % kAcceptedAtOnce == 0) {
    evconnlistener_disable(evhttp_bound_socket_get_listener(bound));
    event_active(resume.get(), 0, 0);
  }
  return socket;
}

void Server::Parts::OnRequest(evhttp_request* request) const {
  Connection* connection =
      roster->Find(evhttp_connection_get_bufferevent(evhttp_request_get_connection(request)));
  if (connection == nullptr) return;  // It has been cut, and is about to close.
  if (auto exchange = connection->Receive(request, mailbox)) handler(std::move(exchange));
}

void Server::Parts::OnBell() {
  mailbox->Deliver();
  if (grace < 0 || bound == nullptr) return;
  mailbox->Deliver();  // Again, for what was sent meanwhile but before Stop.
  evhttp_del_accept_socket(http.get(), std::exchange(bound, nullptr));
  roster->WindDown();
  const timeval limit = AsTimeval(grace);
  event_base_loopexit(base.get(), &limit);
}

void Server::Parts::Sweep() {
  roster->Sweep();
  ResumeAccepting();
}

void Server::Parts::ResumeAccepting() const {
  if (bound != nullptr) evconnlistener_enable(evhttp_bound_socket_get_listener(bound));
}

void Server::Parts::Close() {
  if (mailbox) mailbox->Close();
  roster.reset();
  bell.reset();
  sweep.reset();
  resume.reset();
  http.reset();
  // libevent closes a freed socket from its loop, and forgets one that has a callback pending.
  if (base) event_base_loop(base.get(), EVLOOP_NONBLOCK);
  base.reset();
  handler = nullptr;
}

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Server::~Server() { Stop(0); }

Result<std::unique_ptr<Server>> Server::Listen(ServerOptions options) {
  auto parts = std::make_unique<Parts>();
  if (!options.certificate_file.empty() || !options.key_file.empty()) {
    ASSIGN_OR_RETURN(parts->certificate,
                     Certificate::Load(options.certificate_file, options.key_file));
  }
  ASSIGN_OR_RETURN(Listener listener, OpenListener(options.address));
  if (const std::size_t room = MakeRoomFor(options.most_connections);
      room < options.most_connections) {
    Log(Level::kWarning, "the limit on open files allows fewer connections than are set",
        {{"connections", std::to_string(room)}});
    options.most_connections = room;
  }
  parts->options = std::move(options);
  parts->url = (parts->certificate ? "https://" : "http://") + listener.authority;
  parts->is_loopback = listener.is_loopback;
  RETURN_IF_ERROR(parts->Open(std::move(listener.socket)));
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

const std::string& Server::url() const { return parts_->url; }

bool Server::IsLoopback() const { return parts_->is_loopback; }

std::size_t Server::connections() const { return parts_->connections; }

std::string Server::certificate_digest() const {
  const std::lock_guard lock(parts_->certificate_mutex);
  return parts_->certificate ? parts_->certificate->digest() : "";
}

void Server::Start(Handler handler) {
  const std::lock_guard lock(parts_->mutex);
  if (parts_->thread.joinable() || parts_->grace >= 0) return;
  parts_->handler = std::move(handler);
  parts_->thread = std::thread([parts = parts_.get()] { parts->Run(); });
}

void Server::Stop(Milliseconds grace) {
  const std::lock_guard lock(parts_->mutex);
  parts_->grace = std::max<Milliseconds>(grace, 0);
  if (!parts_->thread.joinable()) return parts_->Close();
  parts_->mailbox->Ring();
  parts_->thread.join();
}

}  // namespace xpuview::http
