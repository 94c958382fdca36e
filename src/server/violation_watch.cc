#include "server/violation_watch.h"

namespace xpuview::server {

ViolationWatch::ViolationWatch(Services& /*services*/) {}

}  // namespace xpuview::server
