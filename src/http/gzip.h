#pragma once

#include "http/exchange.h"

namespace xpuview::http {

// Compresses the body, if the request allows it and there is much to gain.
void CompressFor(const Request& request, Response& response);

}  // namespace xpuview::http
