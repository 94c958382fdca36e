#include "webhook/secret_file.h"

#include "base/log.h"
#include "kube/file/byte_source.h"

namespace xpuview::webhook {
namespace {

Result<Keys> LoadKeys(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, kube::ReadTextFile(path));
  Result<Keys> keys = ParseSecrets(text);
  return keys ? keys : Within(path, keys.error());
}

}  // namespace

Result<std::shared_ptr<SecretFile>> SecretFile::Open(const std::string& path) {
  if (path.empty()) return Fail("webhooks: there is no secretFile to sign with");
  Result<Keys> keys = LoadKeys(path);
  if (!keys) return Within("webhooks: secretFile", keys.error());
  return std::make_shared<SecretFile>(path, std::move(*keys));
}

Keys SecretFile::Read() {
  const std::lock_guard lock(mutex_);
  Result<Keys> keys = LoadKeys(path_);
  if (keys) {
    keys_ = std::move(*keys);
  } else if (!is_broken_) {
    Log(Level::kWarning, "signing webhooks with the last good secret",
        {{"error", keys.error().message}});
  }
  is_broken_ = !keys;
  return keys_;
}

}  // namespace xpuview::webhook
