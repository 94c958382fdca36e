// The URLs to which webhooks go. No error quotes one, as its path or query may be a secret.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "net/url.h"

namespace xpuview::settings {

struct WebhookUrl {
  net::Url server;        // With no path, so it is safe to print. The host is in small letters.
  std::string target;     // The path and query as they were written, from the first slash.
  std::string user_info;  // `user` or `user:password`, decoded.

  static Result<WebhookUrl> Parse(std::string_view text);
  bool operator==(const WebhookUrl& other) const {
    return server.ToString() == other.server.ToString() && target == other.target;
  }
};

// An entry of the allow-list.
class UrlPrefix {
 public:
  // The host may start with `*.`, which stands for one label or more.
  static Result<UrlPrefix> Parse(std::string_view text);

  // False too for a URL that a client and a server might read differently.
  bool Admits(std::string_view url) const;

 private:
  net::Url start_;
  bool of_subdomains_ = false;
};

}  // namespace xpuview::settings
