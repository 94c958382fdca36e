// One try at a delivery.
#pragma once

#include <string>

#include "net/http.h"
#include "webhook/routes.h"

namespace xpuview::webhook {

struct Reply {
  int status = 0;  // 0 if none came.
  Milliseconds retry_after = 0;
  std::string problem;  // Safe to log.

  bool IsSuccess() const { return status >= 200 && status < 300; }
};

Reply Post(const Parcel& parcel, net::HttpClient& client, const Stop& stop);

}  // namespace xpuview::webhook
