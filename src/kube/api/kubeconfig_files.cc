#include "kube/api/kubeconfig_files.h"

#include <openssl/evp.h>

#include "base/text.h"
#include "kube/decode/field.h"
#include "kube/file/yaml_stream.h"

namespace xpuview::kube {
namespace {

std::optional<std::string> DecodeBase64(std::string_view text) {
  std::string packed;
  for (const char c : text) {
    if (!IsSpace(c)) packed += c;
  }
  std::string bytes(packed.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(packed.data()),
                                   static_cast<int>(packed.size()));
  const std::size_t padding = packed.size() - (packed.find_last_not_of('=') + 1);
  if (size < 0 || padding > 2) return std::nullopt;
  bytes.resize(size - padding);
  return bytes;
}

// Reads the values of one file, and remembers the first that is wrong.
class Parser final : public DocumentHandler {
 public:
  explicit Parser(std::string folder) : folder_(std::move(folder)) {}

  Status Document(Json document) override {
    // kubectl reads the first document alone.
    if (document.IsNull() || std::exchange(done_, true)) return {};
    const std::string kind = Text(document, "kind");
    if (!document.IsObject() || (!kind.empty() && kind != "Config")) return NotKubeconfig();
    config_.current_context = Text(document, "current-context");
    Entries(document, "clusters", "cluster", config_.clusters, &Parser::Cluster);
    Entries(document, "users", "user", config_.users, &Parser::User);
    Entries(document, "contexts", "context", config_.contexts, &Parser::Context);
    return {};
  }
  void ListFields(Json /*fields*/) override {}
  Status Item(Json /*item*/) override { return NotKubeconfig(); }
  Status EndList(bool /*closed*/) override { return NotKubeconfig(); }

  Result<Kubeconfig> Finish() {
    if (!notes_.flaw.empty()) return Fail("{}", notes_.flaw);
    return std::move(config_);
  }

 private:
  static Failure NotKubeconfig() {
    return Fail("this is not a kubeconfig. To read saved objects, use -f");
  }

  template <typename Entry>
  void Entries(Json document, std::string_view list, std::string_view key,
               std::map<std::string, Entry>& entries, Entry (Parser::*parse)(Json)) {
    List(document, list).ForEachElement([&](Json named) {
      const std::string name = Text(named, "name");
      if (!entries.emplace(name, (this->*parse)(named[key])).second) {
        notes_.Flag(fmt::format("two {} are named '{}'", list, name));
      }
    });
  }

  ContextEntry Context(Json entry) {
    return {Text(entry, "cluster"), Text(entry, "user"), Text(entry, "namespace")};
  }

  ClusterEntry Cluster(Json entry) {
    ClusterEntry cluster{.server = Text(entry, "server"),
                         .authority = Certificate(entry, "certificate-authority"),
                         .insecure = Flag(entry, "insecure-skip-tls-verify"),
                         .tls_server_name = Text(entry, "tls-server-name"),
                         .proxy_url = Text(entry, "proxy-url"),
                         .disable_compression = Flag(entry, "disable-compression")};
    List(entry, "extensions").ForEachElement([&](Json extension) {
      if (Text(extension, "name") != "client.authentication.k8s.io/exec") return;
      cluster.exec_extension = extension["extension"].Serialize();
    });
    return cluster;
  }

  UserEntry User(Json entry) {
    UserEntry user{
        .token = Text(entry, "token"),
        .token_file = Anchored(Text(entry, "tokenFile")),
        .username = Text(entry, "username"),
        .password = Text(entry, "password"),
        .certificate = Certificate(entry, "client-certificate"),
        .key = Certificate(entry, "client-key"),
        .auth_provider = Text(entry["auth-provider"], "name"),
        .id_token = Text(entry["auth-provider"]["config"], "id-token"),
        .impersonation = {Text(entry, "as"), Text(entry, "as-uid"), Texts(entry, "as-groups")}};
    const Json extra = entry["as-user-extra"];
    extra.ForEachMember([&](std::string_view key, Json /*values*/) {
      for (std::string& value : Texts(extra, key)) {
        user.impersonation.extra.emplace_back(key, std::move(value));
      }
    });
    if (!entry["exec"].IsNull()) user.exec = Exec(entry["exec"]);
    return user;
  }

  ExecPlugin Exec(Json entry) {
    ExecPlugin plugin{.api_version = Text(entry, "apiVersion"),
                      .command = Text(entry, "command"),
                      .arguments = Texts(entry, "args"),
                      .interactive_mode = Text(entry, "interactiveMode"),
                      .install_hint = Text(entry, "installHint"),
                      .provide_cluster_info = Flag(entry, "provideClusterInfo")};
    if (Contains(plugin.command, "/")) plugin.command = Anchored(plugin.command);
    List(entry, "env").ForEachElement([&](Json variable) {
      plugin.environment.emplace_back(Text(variable, "name"), Text(variable, "value"));
    });
    return plugin;
  }

  Pem Certificate(Json entry, const std::string& key) {
    const std::optional<std::string> text = DecodeBase64(Text(entry, key + "-data"));
    if (!text) notes_.Flag(fmt::format("{}-data is not base64", key));
    return {Anchored(Text(entry, key)), text.value_or("")};
  }

  std::string Anchored(const std::string& path) const {
    return path.empty() || path.starts_with('/') ? path : folder_ + '/' + path;
  }

  std::string Scalar(Json value, std::string_view key) {
    if (value.IsArray() || value.IsObject()) notes_.Flag(fmt::format("{} is not text", key));
    return std::string(Field(value, notes_).Text());
  }

  std::string Text(Json entry, std::string_view key) { return Scalar(entry[key], key); }

  std::vector<std::string> Texts(Json entry, std::string_view key) {
    std::vector<std::string> texts;
    List(entry, key).ForEachElement([&](Json value) { texts.push_back(Scalar(value, key)); });
    return texts;
  }

  bool Flag(Json entry, std::string_view key) {
    const Json value = entry[key];
    if (!value.IsNull() && !value.AsBool()) {
      notes_.Flag(fmt::format("{} is not true or false", key));
    }
    return value.AsBool().value_or(false);
  }

  Json List(Json entry, std::string_view key) {
    const Json value = entry[key];
    if (!value.IsNull() && !value.IsArray()) notes_.Flag(fmt::format("{} is not a list", key));
    return value;
  }

  std::string folder_;
  Kubeconfig config_;
  DecodeNotes notes_;
  bool done_ = false;
};

}  // namespace

void Kubeconfig::Merge(Kubeconfig later) {
  if (current_context.empty()) current_context = std::move(later.current_context);
  contexts.merge(later.contexts);
  clusters.merge(later.clusters);
  users.merge(later.users);
}

Result<Kubeconfig> ParseKubeconfig(std::string_view text, const std::string& folder) {
  Parser parser(folder);
  // JSON is YAML too, apart from escapes of characters past U+FFFF.
  if (JsonParser json; const Result<Json> document = json.Parse(text)) {
    RETURN_IF_ERROR(parser.Document(*document));
  } else {
    RETURN_IF_ERROR(ReadYaml(*OpenMemory(text), parser));
  }
  return parser.Finish();
}

std::string EncodeBase64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return text;
}

}  // namespace xpuview::kube
