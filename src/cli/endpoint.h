#pragma once

#include <string>

#include "cli/commands.h"
#include "net/http.h"

namespace xpuview::cli {

// A server of ours, and how to log in to it.
class Endpoint {
 public:
  using Take = FunctionRef<Status(std::string_view word, std::string_view bytes)>;

  // `options` must outlive it.
  static Result<Endpoint> Of(const std::string& address, const Options& options);

  // Passes on the frames of the command's transcript but the last, whose outcome it returns.
  // kNotReady means that the server is out of reach or busy. `more` is added to the query.
  // It refuses flags that only the server could have acted on.
  Status Run(const Command& command, const Options& question, const std::string& more, Take take);

 private:
  Endpoint(net::Request request, const Options& options)
      : request_(std::move(request)), options_(&options) {}
  // Takes the kubeconfig's token, if there is none yet and it can travel safely.
  bool LogIn();

  net::Request request_;
  const Options* options_;
  std::string authorization_;
  bool is_kubeconfigs_ = false;
  bool is_retry_ = false;
};

}  // namespace xpuview::cli
