#include "kube/api/kubeconfig.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "kube/api/credentials.h"

namespace xpuview::kube {
namespace {

using testing::HasSubstr;

class KubeconfigTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string Write(const std::string& name, std::string_view text) {
    std::ofstream(folder_ + '/' + name) << text;
    return folder_ + '/' + name;
  }

  Result<Connection> Load() {
    return LoadConnection(flags_, {[&](const char* name) { return variables_[name]; }, folder_});
  }

  // Each is the inside of a flow mapping.
  Result<Connection> Load(std::string_view cluster, std::string_view user) {
    flags_.kubeconfig =
        Write("config",
              fmt::format(
                  "current-context: x\n"
                  "contexts: [{{name: x, context: {{cluster: c, user: u}}}}]\n"
                  "clusters: [{{name: c, cluster: {{{}}}}}]\nusers: [{{name: u, user: {{{}}}}}]\n",
                  cluster, user));
    return Load();
  }

  std::string folder_ = testing::TempDir() + "kubeconfig-XXXXXX";
  std::map<std::string, std::string> variables_;
  ConnectionFlags flags_;
};

constexpr std::string_view kServer = "server: 'https://api.test'";

TEST_F(KubeconfigTest, CredentialsAreNotSentInTheClear) {
  EXPECT_EQ(Load("server: 'http://api.test'", "token: t").value().user.token, "");
}

TEST_F(KubeconfigTest, FlagsClearWhatTheyContradict) {
  flags_ = {.server = "https://other.test", .insecure = true};
  const ClusterEntry cluster =
      Load("server: a, tls-server-name: b, certificate-authority: c", "").value().cluster;
  EXPECT_EQ(cluster.tls_server_name, "");
  EXPECT_TRUE(cluster.authority.empty());
}

TEST_F(KubeconfigTest, OnlyACommandWithASlashIsRelativeToTheFile) {
  const auto command = [&](std::string_view name) {
    const std::string user = fmt::format(
        "exec: {{apiVersion: client.authentication.k8s.io/v1beta1, command: {}}}", name);
    return Load(kServer, user).value().user.exec.value().command;
  };
  EXPECT_EQ(command("aws"), "aws");
  EXPECT_EQ(command("bin/aws"), folder_ + "/bin/aws");
}

TEST_F(KubeconfigTest, WhatKubectlRefusesIsRefusedWithTheCause) {
  for (const auto& [user, cause] :
       {std::pair("client-key: a, client-key-data: YQ==", "both client-key and"),
        {"client-key-data: '%%%%'", "not base64"},
        {"as-groups: [a]", "needs a user"},
        {"token: [a]", "token is not text"},
        {"auth-provider: {name: gcp}", "exec plugin"},
        {"exec: {apiVersion: client.authentication.k8s.io/v1, command: a}", "interactiveMode"}}) {
    const Result<Connection> connection = Load(kServer, user);
    ASSERT_FALSE(connection) << user;
    EXPECT_THAT(connection.error().message, HasSubstr(cause));
  }
}

TEST_F(KubeconfigTest, ANameMayNotRepeatInOneFile) {
  flags_.kubeconfig = Write("config", "users: [{name: u}, {name: u}]");
  const Result<Connection> connection = Load();
  ASSERT_FALSE(connection);
  EXPECT_THAT(connection.error().message, HasSubstr("two users are named 'u'"));
}

TEST_F(KubeconfigTest, APodUsesItsServiceAccount) {
  Write("token", "t");
  Write("namespace", "vision\n");
  variables_ = {{"HOME", folder_},
                {"KUBERNETES_SERVICE_HOST", "2001:db8::1"},
                {"KUBERNETES_SERVICE_PORT", "443"}};
  EXPECT_EQ(Load().value().server.ToString(), "https://[2001:db8::1]:443");
  EXPECT_EQ(Load().value().default_namespace, "vision");
  variables_["POD_NAMESPACE"] = "speech";
  EXPECT_EQ(Load().value().default_namespace, "speech");
}

TEST_F(KubeconfigTest, ARotatedTokenIsFollowedAndAVanishedOneKept) {
  Credentials credentials(Load(kServer, "token: inline, tokenFile: token").value());
  const auto header = [&] { return credentials.Current().value().authorization; };
  Write("token", "first\n");
  EXPECT_EQ(header(), "Bearer first");
  const std::string path = Write("token", "second");
  EXPECT_EQ(header(), "Bearer second");
  std::filesystem::remove(path);
  EXPECT_EQ(header(), "Bearer second");
}

TEST(ExecCredential, AFaultyOneIsNotQuoted) {
  for (const char* output : {"secret", R"({"apiVersion": "v0", "status": {"token": "secret"}})",
                             R"({"apiVersion": "v1", "status": {"clientKeyData": "secret"}})"}) {
    const Result<ExecCredential> parsed = ParseExecCredential(output, "v1");
    ASSERT_FALSE(parsed) << output;
    EXPECT_THAT(parsed.error().message, Not(HasSubstr("secret")));
  }
}

}  // namespace
}  // namespace xpuview::kube
