// Passes requests on to another of our servers.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/result.h"
#include "http/exchange.h"

namespace xpuview::http {

// One thread keeps any number of them waiting, for a few kB each. It keeps connections to only the
// last server. Thread-safe.
class Forwarder {
 public:
  struct Errand {
    std::string url;  // Its scheme, host and port.
    // Over HTTPS, the server must show this very certificate, whatever names that has.
    std::string certificate_digest;
    Request request;  // A GET or a POST, with its Host.
    // Both are called on the forwarder's thread, and must not wait. `done` is called once.
    std::function<bool()> is_wanted;
    std::function<void(Result<Response>)> done;
  };

  static Result<std::unique_ptr<Forwarder>> Start();
  // Fails those that are under way.
  ~Forwarder();

  void Send(Errand errand);

 private:
  struct Parts;
  explicit Forwarder(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

}  // namespace xpuview::http
