// Tells the ledger, and so the webhooks, what breaks the settings of resource groups.
#pragma once

namespace xpuview::server {

struct Services;

class ViolationWatch {
 public:
  // All the other services have started, and outlive it.
  explicit ViolationWatch(Services& services);
};

}  // namespace xpuview::server
