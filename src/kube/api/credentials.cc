#include "kube/api/credentials.h"

#include "base/text.h"
#include "kube/api/kubeconfig_files.h"
#include "kube/file/byte_source.h"

namespace xpuview::kube {
namespace {

Result<std::string> Load(const Pem& pem, std::string_view what) {
  if (pem.path.empty()) return pem.text;
  Result<std::string> text = ReadTextFile(pem.path);
  if (!text) return Fail("the {} {}", what, text.error().message);
  // Passing it on empty would fall back on the system's roots.
  if (Trim(*text).empty()) return Fail("the {} {} is empty", what, pem.path);
  return text;
}

}  // namespace

Result<Identity> Credentials::Current() {
  const std::lock_guard lock(mutex_);
  const ClusterEntry& cluster = connection_.cluster;
  const UserEntry& user = connection_.user;
  Identity identity{.tls = {.server_name = cluster.tls_server_name, .insecure = cluster.insecure}};
  ASSIGN_OR_RETURN(identity.tls.authority, Load(cluster.authority, "certificate authority"));
  if (!user.certificate.empty()) {
    ASSIGN_OR_RETURN(identity.tls.client_certificate, Load(user.certificate, "client certificate"));
    ASSIGN_OR_RETURN(identity.tls.client_key, Load(user.key, "client key"));
  }
  ASSIGN_OR_RETURN(identity.authorization, Authorization());
  if (!user.exec || !identity.authorization.empty() || !user.certificate.empty()) return identity;

  if (!from_plugin_ || (from_plugin_->expires && *from_plugin_->expires < Now())) {
    ASSIGN_OR_RETURN(from_plugin_, RunExecPlugin(*user.exec, cluster, identity.tls.authority));
    ++plugin_runs_;
  }
  identity.plugin_run = plugin_runs_;
  identity.tls.client_certificate = from_plugin_->certificate;
  identity.tls.client_key = from_plugin_->key;
  if (!from_plugin_->token.empty()) identity.authorization = "Bearer " + from_plugin_->token;
  return identity;
}

bool Credentials::Discard(const Identity& identity) {
  const std::lock_guard lock(mutex_);
  if (identity.plugin_run == plugin_runs_) from_plugin_.reset();
  return identity.plugin_run != 0;
}

Result<std::string> Credentials::Authorization() {
  const UserEntry& user = connection_.user;
  if (!user.token_file.empty()) {
    // A failed read keeps the last token: the file is briefly gone while it is rotated.
    const Result<std::string> text = ReadTextFile(user.token_file);
    if (text && !Trim(*text).empty()) last_file_token_ = Trim(*text);
    if (!last_file_token_.empty()) return "Bearer " + last_file_token_;
    if (user.token.empty()) {
      return Fail("the token file {}", text ? user.token_file + " is empty" : text.error().message);
    }
  }
  if (!user.token.empty()) return fmt::format("Bearer {}", Trim(user.token));
  if (!user.id_token.empty()) return "Bearer " + user.id_token;
  if (user.username.empty() && user.password.empty()) return std::string();
  return "Basic " + EncodeBase64(user.username + ':' + user.password);
}

}  // namespace xpuview::kube
