// Where a user says that Prometheus or an exporter is, and how to log in there.
#pragma once

#include <string>
#include <vector>

#include "metrics/channel.h"
#include "net/proxy.h"

namespace xpuview::metrics {

// As flags or settings give it. Empty text is not given.
struct Access {
  std::string url;
  std::string token;
  std::string token_file;
  std::string user;  // May have a password after a colon.
  std::string password_file;
  std::string authority_file;
  std::string certificate_file;
  std::string key_file;
  bool insecure = false;
  std::vector<std::string> headers;  // `Name: value`.
  std::vector<std::string> filters;

  bool HasLogin() const {
    return !token.empty() || !token_file.empty() || !user.empty() || !password_file.empty();
  }
  // Takes what this lacks from `base`. A login is taken whole or not at all.
  void FillFrom(const Access& base);
};

// For what is wrong whatever the files and the server say. No error repeats a URL or a secret.
Status Check(const Access& access);

// arena's: from its environment variables, or else its file. Without an address, it is empty.
Access ArenaAccess(const net::Environment& environment);

// Reads the files that `access` names, so a token that is rotated is followed.
Result<Channel> OpenPrometheus(const Access& access);
Result<Channel> OpenExporter(const std::string& url);
// For a channel whose server is found rather than given.
void AddHeaders(const Access& access, Channel& channel);

// Without any user, password or query. Only arena's can be no URL, as the others are checked.
std::string PrintableUrl(const std::string& url);

}  // namespace xpuview::metrics
