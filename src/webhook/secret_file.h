#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "webhook/signature.h"

namespace xpuview::webhook {

// A file of secrets, which may be replaced at any time. Thread-safe.
class SecretFile {
 public:
  // Fails unless it can be used now.
  static Result<std::shared_ptr<SecretFile>> Open(const std::string& path);
  SecretFile(std::string path, Keys keys) : path_(std::move(path)), keys_(std::move(keys)) {}

  // What it has now or, if that cannot be used, the last that could.
  Keys Read();

 private:
  const std::string path_;
  std::mutex mutex_;  // Guards the rest.
  Keys keys_;
  bool is_broken_ = false;
};

}  // namespace xpuview::webhook
