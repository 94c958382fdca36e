// A way to reach a metrics server: directly, or through the API server's proxy.
#pragma once

#include <string>
#include <vector>

#include "kube/api/credentials.h"
#include "kube/decode/stream.h"
#include "net/http.h"

namespace xpuview::metrics {

struct Channel {
  std::string name;  // Safe to print.
  // Its target is a prefix for those of each call. With `api`, that and its headers are all.
  net::Request request;
  kube::Credentials* api = nullptr;
  std::string right;  // That the API server asks for.
  std::string_view login_advice =
      "Give its own address with --prometheus or --exporter, and a login";
  std::vector<std::string> secrets;  // To be kept out of messages.

  // `text` without the secrets, which a server may have echoed.
  std::string Redacted(std::string text) const;
};

// Feeds the body of a GET to `decoder`. It follows no redirect, so credentials go nowhere else. An
// error names the cause and the next step, but not the channel.
Status Fetch(net::HttpClient& http, const Channel& channel, std::string_view target,
             Milliseconds timeout, const Stop& stop, kube::StreamDecoder& decoder);

}  // namespace xpuview::metrics
