// A server to test, and a client that speaks to it in bytes.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <netdb.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <deque>
#include <mutex>
#include <string>

#include "base/function_ref.h"
#include "base/stop.h"
#include "base/text.h"
#include "http/handles.h"
#include "http/server.h"

namespace xpuview::http {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20;
inline constexpr Milliseconds kLongestWait = 20'000;
inline constexpr Milliseconds kNever = 3'600'000;

inline void Pause(Milliseconds duration) { Stop().Sleep(duration); }

inline bool Eventually(FunctionRef<bool()> condition) {
  for (const Milliseconds start = Uptime(); Uptime() - start < kLongestWait; Pause(1)) {
    if (condition()) return true;
  }
  return false;
}

inline std::string Get(std::string_view target, std::string_view headers = "") {
  return fmt::format("GET {} HTTP/1.1\r\nHost: x\r\n{}\r\n", target, headers);
}

// It answers /ping at once, and keeps other exchanges for the test to answer.
class TestServer {
 public:
  explicit TestServer(ServerOptions options = {.patience = kNever}) {
    if (options.address.empty()) options.address = "127.0.0.1:0";
    server_ = Server::Listen(std::move(options)).value();
    server_->Start([this](std::shared_ptr<Exchange> exchange) {
      if (exchange->request().path == "/ping") return exchange->Reply({.body = "pong"});
      const std::lock_guard lock(mutex_);
      waiting_.push_back(std::move(exchange));
    });
  }

  Server* operator->() const { return server_.get(); }

  std::shared_ptr<Exchange> Next() {
    std::shared_ptr<Exchange> next;
    const bool came = Eventually([&] {
      const std::lock_guard lock(mutex_);
      if (waiting_.empty()) return false;
      next = std::move(waiting_.front());
      waiting_.pop_front();
      return true;
    });
    if (!came) throw std::runtime_error("no request reached the handler");
    return next;
  }

 private:
  std::mutex mutex_;
  std::deque<std::shared_ptr<Exchange>> waiting_;
  std::unique_ptr<Server> server_;
};

class TestClient {
 public:
  explicit TestClient(const std::string& url) {
    std::signal(SIGPIPE, SIG_IGN);
    const std::size_t start = url.find_first_not_of("/[", url.find('/'));
    const std::size_t colon = url.rfind(':');
    std::string_view host = std::string_view(url).substr(start, colon - start);
    ConsumeSuffix(host, "]");
    addrinfo* found = nullptr;
    const std::string port = url.substr(colon + 1);
    EXPECT_EQ(getaddrinfo(std::string(host).c_str(), port.c_str(), nullptr, &found), 0);
    const Owned<addrinfo> address(found, freeaddrinfo);
    socket_ = Descriptor(socket(address->ai_family, SOCK_STREAM, 0));
    const timeval wait{kLongestWait / 1000, 0};
    const int buffer = 128 << 10;
    setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait);
    setsockopt(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof wait);
    setsockopt(socket_.get(), SOL_SOCKET, SO_RCVBUF, &buffer, sizeof buffer);
    EXPECT_EQ(connect(socket_.get(), address->ai_addr, address->ai_addrlen), 0);
  }

  // Returns the name in the server's certificate, or nothing if the handshake fails.
  std::string ShakeHands(int newest_version = TLS1_3_VERSION) {
    const Owned<SSL_CTX> context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
    SSL_CTX_set_security_level(context.get(), 0);
    SSL_CTX_set_min_proto_version(context.get(), TLS1_VERSION);
    SSL_CTX_set_max_proto_version(context.get(), newest_version);
    session_.reset(SSL_new(context.get()));
    SSL_set_fd(session_.get(), socket_.get());
    if (SSL_connect(session_.get()) != 1) return "";
    std::array<char, 64> name{};
    return X509_NAME_oneline(X509_get_subject_name(SSL_get0_peer_certificate(session_.get())),
                             name.data(), name.size());
  }

  bool Send(std::string_view bytes) {
    const auto size = static_cast<int>(bytes.size());
    return size == (session_ ? SSL_write(session_.get(), bytes.data(), size)
                             : write(socket_.get(), bytes.data(), size));
  }

  // Empty once the server has closed. Its silence fails the test.
  std::string ReadSome() {
    std::array<char, 64 << 10> bytes;
    errno = 0;
    const ssize_t size = session_ ? SSL_read(session_.get(), bytes.data(), bytes.size())
                                  : read(socket_.get(), bytes.data(), bytes.size());
    if (size > 0) return {bytes.data(), static_cast<std::size_t>(size)};
    EXPECT_NE(errno, EAGAIN) << "the server neither wrote nor closed";
    return "";
  }

  // Until what has come ends so, or else until the server closes.
  std::string Read(std::string_view ending = "") {
    std::string all;
    while (ending.empty() || !all.ends_with(ending)) {
      const std::string more = ReadSome();
      if (more.empty()) break;
      all += more;
    }
    return all;
  }

  bool Pings() { return Send(Get("/ping")) && Read("pong").ends_with("pong"); }
  void Close() { socket_ = Descriptor(); }

 private:
  Descriptor socket_;
  Owned<SSL> session_{nullptr, SSL_free};
};

}  // namespace xpuview::http
