#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "server/services.h"
#include "server/workers.h"

namespace xpuview::server {

// Takes each request through the gate to its route, on a thread that suits its work.
class Router {
 public:
  explicit Router(Services& services) : services_(services) {}
  // Waits for the work under way, so stop the services' HTTP server first.
  ~Router();

  // On the HTTP server's thread.
  void Handle(std::shared_ptr<http::Exchange> exchange);

 private:
  struct Route;
  using SharedCall = std::shared_ptr<Call>;
  struct Stream {
    std::thread thread;
    std::atomic<bool> has_ended = false;
  };

  static Result<Route> RouteOf(Call& call);
  void Echo(std::shared_ptr<http::Exchange> exchange);
  Status Begin(const SharedCall& call);
  Status Admit(const SharedCall& call, const Route& route);
  Status StartStream(const SharedCall& call, const Route& route);
  Status Run(Call& call, const Route& route);

  Services& services_;
  std::mutex streams_mutex_;
  std::list<Stream> streams_;
  std::map<std::string, std::int64_t> streams_of_;  // By caller.
  // The quick ones hand work to the others, and so end first.
  std::optional<Workers> slow_{std::in_place, Workers::Limits{4, 2, 256}};
  // These may wait long for a Prometheus.
  std::optional<Workers> trends_{std::in_place, Workers::Limits{6, 3, 64}};
  std::optional<Workers> writers_{std::in_place, Workers::Limits{4, 2, 1024}};
  std::optional<Workers> quick_{std::in_place, Workers::Limits{8, 4, 1024}};
  std::optional<Workers> agents_{std::in_place, Workers::Limits{8, 2, 8192}};
  // Followers' mirrors, which must not wait for anybody's token to be reviewed.
  std::optional<Workers> echoes_{std::in_place, Workers::Limits{2, 2, 64}};
};

}  // namespace xpuview::server
