// An HTTP server on loopback, for tests.
#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/text.h"

namespace xpuview::webhook {

class TestReceiver {
 public:
  struct Call {
    std::string head;
    std::string body;

    std::string Header(const std::string& name) const {
      const std::size_t line = head.find("\r\n" + name + ": ");
      if (line == std::string::npos) return "";
      const std::size_t value = line + name.size() + 4;
      return head.substr(value, head.find('\r', value) - value);
    }
  };

  static constexpr const char* kAccept = "HTTP/1.1 204 No Content\r\n\r\n";
  static constexpr const char* kHang = "";

  // Gives the replies in turn, and then the last one for good.
  explicit TestReceiver(std::vector<std::string> replies = {kAccept})
      : replies_(std::move(replies)) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    auto* name = reinterpret_cast<sockaddr*>(&address);
    if (bind(listener_, name, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
        getsockname(listener_, name, &size) != 0) {
      std::abort();
    }
    authority_ = "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    acceptor_ = std::thread([this] { Accept(); });
  }

  // Its clients must have gone.
  ~TestReceiver() {
    shutdown(listener_, SHUT_RDWR);
    acceptor_.join();
    for (std::thread& connection : connections_) connection.join();
    close(listener_);
  }

  const std::string& authority() const { return authority_; }
  std::string url() const { return "http://" + authority_; }
  std::vector<Call> calls() const {
    const std::lock_guard lock(mutex_);
    return calls_;
  }
  std::size_t connections() const {
    const std::lock_guard lock(mutex_);
    return connections_.size();
  }

 private:
  void Accept() {
    for (int peer = 0; (peer = accept(listener_, nullptr, nullptr)) >= 0;) {
      const std::lock_guard lock(mutex_);
      connections_.emplace_back([this, peer] { Serve(peer); });
    }
  }

  void Serve(int peer) {
    std::string input;
    std::array<char, 4096> chunk{};
    for (ssize_t size = 0; (size = read(peer, chunk.data(), chunk.size())) > 0;) {
      input.append(chunk.data(), size);
      const std::size_t gap = input.find("\r\n\r\n");
      if (gap == std::string::npos) continue;
      const Call call{input.substr(0, gap), input.substr(gap + 4)};
      if (std::ssize(call.body) < ParseInt(call.Header("Content-Length")).value_or(0)) continue;
      input.clear();
      const std::string& reply = ReplyTo(call);
      send(peer, reply.data(), reply.size(), MSG_NOSIGNAL);
    }
    close(peer);
  }

  const std::string& ReplyTo(const Call& call) {
    const std::lock_guard lock(mutex_);
    calls_.push_back(call);
    return replies_[std::min(calls_.size(), replies_.size()) - 1];
  }

  const std::vector<std::string> replies_;
  const int listener_ = socket(AF_INET, SOCK_STREAM, 0);
  std::string authority_;
  std::thread acceptor_;
  mutable std::mutex mutex_;  // Guards the rest.
  std::vector<Call> calls_;
  std::vector<std::thread> connections_;
};

}  // namespace xpuview::webhook
