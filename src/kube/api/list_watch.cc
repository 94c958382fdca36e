#include "kube/api/list_watch.h"

#include <algorithm>
#include <random>

namespace xpuview::kube {
namespace {

class Backoff {
 public:
  // Returns false if stopped.
  bool Wait(const Stop& stop) {
    const Milliseconds wait = next_ + static_cast<Milliseconds>(std::random_device()() % next_);
    next_ = std::min(next_ * 2, kLongest);
    return stop.Sleep(wait);
  }
  void Reset() { next_ = kShortest; }

 private:
  static constexpr Milliseconds kShortest = 400;
  static constexpr Milliseconds kLongest = 15'000;
  Milliseconds next_ = kShortest;
};

Result<std::string> ListOnce(Client& client, const Query& query, Freshness freshness, Sink& sink) {
  constexpr std::string_view kPage = "limit=500";
  sink.BeginSync();
  std::string parameters(freshness == Freshness::kCached ? "resourceVersion=0" : kPage);
  while (true) {
    ASSIGN_OR_RETURN(Position position, client.ListPage(query, parameters, sink));
    if (position.next_page.empty()) {
      sink.CommitSync();
      return std::move(position.version);
    }
    std::string next = fmt::format("{}&continue={}", kPage, net::PercentEncode(position.next_page));
    if (next == parameters) return Fail("the server gives the same page of a list again and again");
    parameters = std::move(next);
  }
}

}  // namespace

Result<std::string> List(Client& client, const Query& query, Freshness freshness, Sink& sink) {
  // When a page's token expires, the one offered in its place would give an inconsistent list.
  constexpr int kMostStarts = 3;
  for (int starts = 1;; ++starts) {
    Result<std::string> version = ListOnce(client, query, freshness, sink);
    if (version || version.error().kind != ErrorKind::kExpired || starts == kMostStarts) {
      return version;
    }
  }
}

Error Follow(Client& client, const Query& query, std::string version, Sink& sink,
             FunctionRef<void(const std::optional<Error>&)> report, bool persist) {
  constexpr Milliseconds kSteady = 10'000;
  Position position{.version = std::move(version)};
  Backoff backoff;
  while (true) {
    const Milliseconds started = Uptime();
    const bool resumes = !position.version.empty();
    Status status;
    if (!resumes) {
      // Not from the cache, which could be older than what we have already seen.
      status = List(client, query, Freshness::kConsistent, sink).map([&](std::string listed) {
        position.version = std::move(listed);
      });
    }
    if (status) status = client.Watch(query, position, sink, [&] { report(std::nullopt); });

    if (!status) {
      const Error& error = status.error();
      const bool is_final = persist ? error.kind == ErrorKind::kNotFound && !query.Group().empty()
                                    : error.kind == ErrorKind::kForbidden;
      if (error.kind == ErrorKind::kStopped || is_final) return error;
      if (error.kind == ErrorKind::kExpired) position.version.clear();
      // The server is back, and all that is lacking is a list.
      if (error.kind == ErrorKind::kExpired && resumes) backoff.Reset();
      report(error);
    }
    // A watch that ends at once, even cleanly, must not become a busy loop.
    if (Uptime() - started >= kSteady) {
      backoff.Reset();
    } else if (!backoff.Wait(client.stop())) {
      return {ErrorKind::kStopped, "stopped"};
    }
  }
}

}  // namespace xpuview::kube
