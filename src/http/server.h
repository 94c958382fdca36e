#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "base/result.h"
#include "base/time.h"
#include "http/exchange.h"

namespace xpuview::http {

struct ServerOptions {
  std::string address;  // HOST:PORT, [V6]:PORT or :PORT. Port 0 takes any that is free.
  // PEM files, which are read again when they change. Empty for plain HTTP.
  std::string certificate_file;
  std::string key_file;

  std::size_t most_body_bytes = std::size_t{1} << 20;
  std::size_t most_header_bytes = std::size_t{32} << 10;
  std::size_t most_connections = 10'000;
  std::size_t most_connections_of_peer = 256;
  // Whether an address is spared that limit. It is asked on the server's thread.
  std::function<bool(const std::string&)> speaks_for_many;
  // For a whole request to arrive, however steadily it trickles; and for a client to take more.
  Milliseconds patience = 10'000;
  Milliseconds idle_timeout = 120'000;  // Between requests.
  // Of replies that their clients have yet to take, together. Past it the slowest are cut off.
  std::size_t most_unsent_bytes = std::size_t{256} << 20;
  // By which a stream's client may lag, beyond the largest piece that it has yet to take.
  std::size_t most_lag_bytes = std::size_t{8} << 20;
};

// Whether a server at that address would be on loopback. Nothing is bound.
Result<bool> NamesLoopback(const std::string& address);

// HTTP/1.1 on a thread of its own.
class Server {
 public:
  // Called on the server's thread, so it must not wait for anything.
  using Handler = std::function<void(std::shared_ptr<Exchange>)>;

  // Binds the address, but takes no request until Start.
  static Result<std::unique_ptr<Server>> Listen(ServerOptions options);
  ~Server();

  // With the port that was taken: http://127.0.0.1:8750.
  const std::string& url() const;
  // Whether only this machine can reach it.
  bool IsLoopback() const;
  std::size_t connections() const;
  // Of the one that it shows now. Empty for plain HTTP.
  std::string certificate_digest() const;

  void Start(Handler handler);
  // Takes no more requests, ends the streams, gives other replies so long to finish, and returns
  // once the thread has ended.
  void Stop(Milliseconds grace);

 private:
  struct Parts;
  explicit Server(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

}  // namespace xpuview::http
