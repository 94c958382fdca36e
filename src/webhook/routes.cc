#include "webhook/routes.h"

#include <algorithm>

#include "base/text.h"
#include "kube/file/byte_source.h"

namespace xpuview::webhook {
namespace {

Result<std::string> LoadAuthority(const std::string& path) {
  if (path.empty()) return std::string();
  Result<std::string> pem = kube::ReadTextFile(path);
  if (!pem) return Within("webhooks: ca", pem.error());
  if (Contains(*pem, "CERTIFICATE-----")) return pem;
  return Fail("webhooks: ca: {}: it has no certificate in PEM form", path);
}

}  // namespace

Result<Routes> Routes::Load(const settings::WebhookSettings& settings) {
  Routes routes;
  ASSIGN_OR_RETURN(std::string authority, LoadAuthority(settings.authority_file));
  routes.authority_ = std::make_shared<const std::string>(std::move(authority));
  if (!settings.secret_file.empty() || !settings.allowed.empty()) {
    ASSIGN_OR_RETURN(routes.own_secret_, SecretFile::Open(settings.secret_file));
  }
  for (const std::string& entry : settings.allowed) {
    ASSIGN_OR_RETURN(routes.allowed_.emplace_back(), settings::UrlPrefix::Parse(entry));
  }
  for (const settings::Receiver& receiver : settings.receivers) {
    Route route{.name = fmt::format("{} (receiver {})", NameForLog(receiver.url),
                                    routes.configured_.size() + 1),
                .secret = routes.own_secret_,
                .authority = routes.authority_};
    ASSIGN_OR_RETURN(route.url, settings::WebhookUrl::Parse(receiver.url));
    if (!receiver.secret_file.empty() || !route.secret) {
      ASSIGN_OR_RETURN(route.secret, SecretFile::Open(receiver.secret_file));
    }
    routes.configured_[receiver.url] = std::make_shared<const Route>(std::move(route));
  }
  return routes;
}

std::shared_ptr<const Route> Routes::Find(const ledger::Delivery& delivery) const {
  if (!delivery.is_own) {
    const auto found = configured_.find(delivery.url);
    return found != configured_.end() ? found->second : nullptr;
  }
  const auto admits = [&](const settings::UrlPrefix& entry) { return entry.Admits(delivery.url); };
  const Result<settings::WebhookUrl> url = settings::WebhookUrl::Parse(delivery.url);
  if (!url || std::none_of(allowed_.begin(), allowed_.end(), admits)) return nullptr;
  return std::make_shared<const Route>(
      Route{*url, url->server.ToString(), own_secret_, authority_});
}

std::string NameForLog(std::string_view url) {
  const Result<settings::WebhookUrl> parsed = settings::WebhookUrl::Parse(url);
  return parsed ? parsed->server.ToString() : "a malformed URL";
}

}  // namespace xpuview::webhook
