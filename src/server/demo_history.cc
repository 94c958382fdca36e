#include "server/demo_history.h"

namespace xpuview::server {

Status WriteDemoHistory(const state::Cluster& /*demo*/, Time /*now*/, ledger::Ledger& /*ledger*/) {
  return {};
}

}  // namespace xpuview::server
