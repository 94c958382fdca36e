// Where a delivery may go, and how.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ledger/answers.h"
#include "settings/server_settings.h"
#include "settings/webhook_url.h"
#include "webhook/secret_file.h"

namespace xpuview::webhook {

struct Route {
  settings::WebhookUrl url;
  std::string name;  // Safe to log.
  std::shared_ptr<SecretFile> secret;
  std::shared_ptr<const std::string> authority;  // PEM, or empty for the system's.
};

struct Parcel {
  ledger::Delivery delivery;
  std::shared_ptr<const Route> route;
};

// Immutable.
class Routes {
 public:
  // Fails if a URL, a secret or the authority cannot be used.
  static Result<Routes> Load(const settings::WebhookSettings& settings);

  // Null if the settings do not have, or do not allow, its URL.
  std::shared_ptr<const Route> Find(const ledger::Delivery& delivery) const;

 private:
  std::map<std::string, std::shared_ptr<const Route>> configured_;
  std::vector<settings::UrlPrefix> allowed_;
  std::shared_ptr<SecretFile> own_secret_;
  std::shared_ptr<const std::string> authority_;
};

// Only the scheme, host and port, as any other part may be a secret.
std::string NameForLog(std::string_view url);

}  // namespace xpuview::webhook
