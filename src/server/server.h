// `xpuview serve`.
#pragma once

#include <memory>
#include <optional>

#include "settings/settings.h"
#include "state/source.h"
#include "state/usage_source.h"

namespace xpuview::server {

struct Setup {
  settings::Settings settings;
  std::unique_ptr<state::Source> objects;  // Opened with state::ServingNeeds.
  std::optional<state::UsageOptions> usage;
  std::shared_ptr<kube::Credentials> api;  // Null unless the cluster is live.
  bool is_demo = false;
};

// Serves from threads of its own. Destroying it finishes the replies under way, and records all
// that it has seen.
class Server {
 public:
  static Result<std::unique_ptr<Server>> Start(Setup setup);
  ~Server();

  // To be called often. It tidies up, and says why it cannot go on if that is so.
  std::optional<Error> Check();

 private:
  struct Parts;
  explicit Server(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

}  // namespace xpuview::server
