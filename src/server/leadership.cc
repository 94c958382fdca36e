#include "server/leadership.h"

#include <algorithm>

#include "access/token.h"
#include "base/hex.h"
#include "base/log.h"
#include "http/own_address.h"
#include "net/url.h"

namespace xpuview::server {
namespace {

Result<std::string> OwnUrl(const http::Server& http, const settings::ServerSettings& settings) {
  const bool is_given = !settings.advertise.empty();
  Result<net::Url> url = net::Url::Parse(is_given ? settings.advertise : http.url());
  if (!url) return Within("server.advertise", url.error());
  if (!http.url().starts_with(url->scheme + "://")) {
    return Fail("server.advertise is {}, but this server is at {}", url->ToString(), http.url());
  }
  if (url->host == "0.0.0.0" || url->host == "[::]") {
    url->host = http::OwnAddress(/*takes_v6=*/url->host == "[::]");
  }
  return url->scheme + "://" + url->Authority();
}

}  // namespace

Result<std::unique_ptr<Leadership>> Leadership::Start(ledger::Store& store,
                                                      const http::Server& http,
                                                      const settings::ServerSettings& settings,
                                                      bool sees_cluster) {
  std::unique_ptr<Leadership> leadership(new Leadership(http, settings.lease_for));
  if (!store.url()) return leadership;
  leadership->term_ = 0;
  ASSIGN_OR_RETURN(leadership->own_.url, OwnUrl(http, settings));
  leadership->own_.secret = RandomHex(32);
  leadership->NoteSight(sees_cluster);
  ASSIGN_OR_RETURN(
      leadership->lease_,
      ledger::Lease::Open(store, settings.cluster, settings.lease_for, leadership->own_.secret));
  RETURN_IF_ERROR(leadership->Tend());
  leadership->thread_ = std::thread([&own = *leadership] {
    constexpr Milliseconds kLongestRest = 1000;
    while (own.stop_.Sleep(std::min(own.lease_for_ / 8, kLongestRest))) {
      static_cast<void>(own.Tend());
    }
  });
  return leadership;
}

Leadership::~Leadership() {
  stop_.Request();
  if (thread_.joinable()) thread_.join();
}

// A leader that cannot reach the database stays one, as the others may be no better off.
Status Leadership::Tend() {
  std::unique_lock lock(mutex_);
  const auto seen_for = seen_since_ ? std::optional(Uptime() - *seen_since_) : std::nullopt;
  lock.unlock();
  const Result<ledger::Lease::Standing> standing =
      lease_->Tend(own_.url, http_.certificate_digest(), seen_for);
  lock.lock();
  if (!standing) {
    if (!failure_) {
      Log(Level::kError, "cannot tell which replica leads, and will keep trying",
          {{"detail", standing.error().message}});
    }
    failure_ = standing.error();
    return Failure(*failure_);
  }
  failure_.reset();
  if (standing->term != standing_.term && !standing->leader.url.empty()) {
    Log(Level::kInfo, standing->is_mine ? "leading" : "following",
        {{"leader", standing->leader.url}, {"term", std::to_string(standing->term)}});
  }
  standing_ = *standing;
  term_ = standing_.is_mine ? standing_.term : 0;
  return {};
}

std::optional<ledger::ReplicaAddress> Leadership::OtherLeader() const {
  const std::lock_guard lock(mutex_);
  if (standing_.is_mine || standing_.leader.url.empty()) return std::nullopt;
  return standing_.leader;
}

std::optional<std::string> Leadership::Trouble() const {
  const std::lock_guard lock(mutex_);
  if (failure_) return failure_->message;
  if (standing_.silence > lease_for_ / 2) return "the replica that records has gone";
  return std::nullopt;
}

bool Leadership::IsOwnSecret(std::string_view secret) const {
  // By digest, so that the time taken tells nothing of it.
  return HasReplicas() && access::Digest(secret) == access::Digest(own_.secret);
}

void Leadership::NoteSight(bool sees_cluster) {
  const std::lock_guard lock(mutex_);
  seen_since_ = sees_cluster ? std::optional(seen_since_.value_or(Uptime())) : std::nullopt;
}

}  // namespace xpuview::server
