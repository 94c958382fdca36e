#include "command/flags.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace xpuview::command {
namespace {

template <auto Member>
Target Own(Options& options) {
  return &(options.*Member);
}

template <auto Member>
Target Kube(Options& options) {
  return &(options.connection.*Member);
}

template <auto Member>
Target As(Options& options) {
  return &(options.connection.impersonation.*Member);
}

template <auto Member>
Target Prom(Options& options) {
  return &(options.prometheus.*Member);
}

template <auto Member>
Target Agent(Options& options) {
  return &(options.agent.*Member);
}

Target Ignored(Options& /*options*/) { return {}; }

using Connection = kube::ConnectionFlags;
using kube::Impersonation;
using metrics::Access;

constexpr auto kFlags = std::to_array<Flag>({
    {"gpu-mode", 'm', "MODE", kTopGroup,
     "Only nodes in this mode: n(one), e(xclusive), t(opology), s(hare), mig, ...",
     Own<&Options::mode>, Offer::kModes},
    {"details", 'd', "", kTopGroup, "Show each node's holders and cards", Own<&Options::details>},
    {"metric", 0, "", kTopGroup, "Add each card's memory and duty cycle to -d, JSON and YAML",
     Own<&Options::metric>},
    {"type", 'T', "KIND", kTopJobGroup, "Only jobs of this kind, such as pytorchjob or deployment",
     Own<&Options::type>},
    {"instance", 'i', "POD", kTopJobGroup, "Of the named job's pods, show only this one",
     Own<&Options::instance>},
    {"allNamespaces", 0, "", kTopJobGroup, "", Own<&Options::all_namespaces>},
    {"refresh", 'r', "", kRefreshGroup, "Print again every 2 seconds", Own<&Options::follow>},

    {"for", 0, "TIME", kWindowGroup,
     "How far back to look at usage, such as 30m or 2d; 1h by default", Own<&Options::window>},
    {"below", 0, "PERCENT", kIdleGroup, "Idle is under this utilisation; 5% by default",
     Own<&Options::below>},
    {"waiting", 0, "TIME", kSummaryGroup, "A wait is long after this; 15m by default",
     Own<&Options::waiting>},

    {"pods", 0, "N", kFitGroup, "So many pods; 1 by default, or as the manifest says",
     Own<&Options::pods>},
    {"request", 0, "NAME=AMOUNT", kFitGroup,
     "What each asks for, such as nvidia.com/gpu=8,cpu=16; repeatable", Own<&Options::requests>},
    {"tolerate", 0, "TAINT", kFitGroup, "They tolerate KEY[=VALUE][:EFFECT], or all; repeatable",
     Own<&Options::tolerations>},

    {"all", 0, "", kPodsGroup | kFaultsGroup,
     "Include pods that ask for no accelerator, or faults of any age", Own<&Options::all>},
    {"watch", 'w', "", kPodsGroup, "After the list, print each pod that changes",
     Own<&Options::follow>},
    {"by", 0, "WHAT", kByGroup,
     "Add up by job, queue or namespace; a report also by model, node, cluster, label:KEY, or "
     "several",
     Own<&Options::by>, Offer::kGroupings},

    {"state", 0, "STATE", kJobsGroup, "Only jobs in this state, such as failed; repeatable",
     Own<&Options::states>, Offer::kStates},
    {"card", 0, "UUID|INDEX", kJobsGroup, "Only jobs that were on this card; an index needs --node",
     Own<&Options::cards>},
    {"at", 0, "TIME", kJobsGroup, "Only jobs that held cards at this moment, such as 03:10",
     Own<&Options::at>},
    {"sort-all", 0, "", kJobsGroup, "Apply --sort-by to all the jobs found, not to each page",
     Own<&Options::sort_all>},
    {"open", 0, "", kFaultsGroup, "Only faults that last, or whose card is still withheld",
     Own<&Options::only_open>},
    {"level", 0, "LEVEL", kFaultsGroup, "Only faults of this level, such as fatal; repeatable",
     Own<&Options::levels>, Offer::kLevels},
    {"id", 0, "ID", kFaultIdGroup, "Only this fault; repeatable", Own<&Options::fault_ids>},
    {"since", 0, "TIME", kSpanGroup, "From this date, RFC 3339 time, or time ago such as 7d",
     Own<&Options::since>},
    {"until", 0, "TIME", kSpanGroup, "Up to this time; a date means its first moment",
     Own<&Options::until>},
    {"tz", 0, "ZONE", kZoneGroup, "The zone of dates, such as Asia/Shanghai; UTC by default",
     Own<&Options::zone>},
    {"model-only", 0, "", kStatusGroup, "Name no node, card or pod, as for a customer",
     Own<&Options::model_only>},
    {"limit", 0, "N", kPagingGroup, "At most so many rows; 100 by default", Own<&Options::limit>},
    {"continue", 0, "TOKEN", kPagingGroup, "Go on where an earlier page ended",
     Own<&Options::after>},
    {"offset", 0, "N", kOffsetGroup, "Skip so many rows of the list as it is now",
     Own<&Options::offset>},
    {"match", 0, "TEXT", kMatchGroup, "Only rows with this text", Own<&Options::match>},
    {"omit", 0, "FIELDS", kOmitGroup, "Leave these fields out", Own<&Options::omitted>},

    {"base-path", 0, "PATH", kServeGroup, "Serve the console and the API under this path",
     Own<&Options::base_path>},
    {"listen", 0, "HOST:PORT", kServeGroup, "127.0.0.1:8750 by default", Own<&Options::listen>},
    {"tls-cert", 0, "FILE", kServeGroup, "Serve HTTPS with this certificate",
     Own<&Options::certificate_file>, Offer::kFiles},
    {"tls-key", 0, "FILE", kServeGroup, "That certificate's key", Own<&Options::key_file>,
     Offer::kFiles},
    {"auth-tokens", 0, "", kServeGroup, "Callers log in with Kubernetes tokens",
     Own<&Options::auth_tokens>},
    {"trusted-proxy", 0, "CIDR", kServeGroup, "Believe the identity headers from there; repeatable",
     Own<&Options::trusted_proxies>},
    {"anonymous-read", 0, "", kServeGroup, "Let anyone read without logging in",
     Own<&Options::anonymous_read>},
    {"db", 0, "FILE|URL", kLedgerGroup, "The ledger: a file, or a postgres:// URL",
     Own<&Options::database>, Offer::kFiles},
    {"cluster-name", 0, "NAME", kLedgerGroup | kClustersGroup,
     "The cluster's name in the ledger. status, jobs and report take several, a,b, or '*'",
     Own<&Options::cluster_name>},

    {"unused-for", 0, "TIME", kUnusedGroup, "Only what has not been used for so long, such as 14d",
     Own<&Options::unused_for>},
    {"dry-run", 0, "", kDeleteGroup, "Say what would be deleted, and delete nothing",
     Own<&Options::dry_run>},
    {"yes", 'y', "", kConsentGroup, "Do not ask first", Own<&Options::yes>},

    {"host-root", 0, "DIR", kHostGroup, "Where the host's root is mounted; / by default",
     Agent<&AgentFlags::host_root>, Offer::kFiles},
    {"collectors", 0, "NAME,...", kAgentGroup, "Run only these, such as nvml,kubelet",
     Agent<&AgentFlags::collectors>},
    {"kubelet-dir", 0, "DIR", kAgentGroup, "The kubelet's folder, in place of /var/lib/kubelet",
     Agent<&AgentFlags::kubelet_dir>, Offer::kFiles},
    {"cri-socket", 0, "PATH", kAgentGroup, "The container runtime's, if it is not a usual one",
     Agent<&AgentFlags::cri_socket>, Offer::kFiles},
    {"cache-root", 0, "DIR", kAgentGroup, "A folder of cached datasets; repeatable",
     Agent<&AgentFlags::cache_roots>, Offer::kFiles},
    {"cache-depth", 0, "N", kAgentGroup, "Datasets are so many levels below a root; 1 by default",
     Agent<&AgentFlags::cache_depth>},
    {"ignore-mounts-of", 0, "NAMESPACE[/POD]", kAgentGroup,
     "Mounts of pods whose names start so are no use of data; repeatable",
     Agent<&AgentFlags::ignored_pods>},
    {"uploader-label", 0, "KEY", kAgentGroup, "The label of an image that names its uploader",
     Agent<&AgentFlags::uploader_label>},
    {"allow-delete", 0, "", kAgentGroup, "Delete unused images and datasets when told to",
     Agent<&AgentFlags::allow_delete>},
    {"state-dir", 0, "DIR", kAgentGroup, "For the agent's own files, in place of /var/lib/xpuview",
     Agent<&AgentFlags::state_dir>, Offer::kFiles},
    {"interval", 0, "TIME", kAgentGroup, "Between two readings of the cards; 10s by default",
     Agent<&AgentFlags::interval>},
    {"token-file", 0, "FILE", kAgentGroup, "A file with the token; a pod's own by default",
     Agent<&AgentFlags::token_file>, Offer::kFiles},

    {"node", 0, "NAME", kNodeGroup, "This node; a command that lists takes several",
     Own<&Options::nodes>, Offer::kNodes},
    {"group", 0, "NAME", kInGroupGroup, "Only this resource group; repeatable",
     Own<&Options::groups>, Offer::kGroups},
    {"uuid", 0, "UUID", kCardsGroup, "Only the card whose UUID starts so; repeatable",
     Own<&Options::uuids>},
    {"model", 0, "WORDS", kHardwareGroup,
     "Only models with these words, such as h100 or 'a100 80gb'; repeatable",
     Own<&Options::models>},
    {"vendor", 0, "NAME", kHardwareGroup,
     "Only this vendor's cards, such as nvidia or ascend; repeatable", Own<&Options::vendors>,
     Offer::kVendors},

    {"contexts", 0, "NAMES", kContextsGroup,
     "Read these contexts of the kubeconfig at once, such as east,west; repeatable",
     Own<&Options::contexts>, Offer::kContexts},
    {"all-contexts", 0, "", kContextsGroup, "Read all of them", Own<&Options::all_contexts>},

    {"anonymize", 0, "", kSavingGroup,
     "Replace names, addresses and UUIDs, and leave out free text", Own<&Options::anonymize>},

    {"sort-by", 0, "COLUMNS", kListGroup,
     "Sort by columns, such as model,-free; a minus is for descending", Own<&Options::sort_by>,
     Offer::kColumns},
    {"no-headers", 0, "", kListGroup, "Print the rows alone", Own<&Options::no_headers>},

    {"output", 'o', "FORMAT", kAnswerGroup, "table, wide, json, yaml or csv", Own<&Options::output>,
     Offer::kFormats},
    {"selector", 'l', "LABELS", kSelectorGroup,
     "Only objects with these labels, such as 'pool=train,zone in (a,b)'", Own<&Options::selector>},
    {"namespace", 'n', "NAME", kNamespaceGroup,
     "The namespace of pods, jobs or holders; for nodes, yours if you may not read them all",
     Own<&Options::namespace_name>},
    {"all-namespaces", 'A', "", kNamespaceGroup, "List the pods of all namespaces",
     Own<&Options::all_namespaces>},

    {"filename", 'f', "PATH", kSourceGroup,
     "Read saved objects from a file, a folder or - (stdin); repeatable", Own<&Options::files>,
     Offer::kFiles},
    {"demo", 0, "", kSourceGroup, "Read a built-in, made-up cluster", Own<&Options::demo>},
    {"endpoint", 0, "URL", kSourceGroup | kAgentGroup,
     "A running `xpuview serve`, in place of $XPUVIEW_ENDPOINT", Own<&Options::endpoint>},
    {"consistent", 0, "", kSourceGroup, "Page through a fresh list, not the API server's cache",
     Own<&Options::consistent>},
    {"settings", 0, "FILE", kSourceGroup,
     "Your own resources, Prometheus and prices, in place of $XPUVIEW_SETTINGS",
     Own<&Options::settings>, Offer::kFiles},

    {"prometheus", 0, "URL", kMetricsGroup, "A server of Prometheus's query API",
     Prom<&Access::url>},
    {"prometheus-filter", 0, "LABELS", kMetricsGroup,
     "Only series with these labels, such as cluster=prod", Prom<&Access::filters>},
    {"prometheus-token", 0, "TOKEN", kMetricsGroup, "A bearer token", Prom<&Access::token>},
    {"prometheus-token-file", 0, "FILE", kMetricsGroup, "A file with one",
     Prom<&Access::token_file>, Offer::kFiles},
    {"prometheus-user", 0, "NAME[:PASSWORD]", kMetricsGroup, "For basic authentication",
     Prom<&Access::user>},
    {"prometheus-password-file", 0, "FILE", kMetricsGroup, "A file with that user's password",
     Prom<&Access::password_file>, Offer::kFiles},
    {"prometheus-header", 0, "'NAME: VALUE'", kMetricsGroup, "A header to send; repeatable",
     Prom<&Access::headers>},
    {"prometheus-ca", 0, "FILE", kMetricsGroup, "Who signed its certificate",
     Prom<&Access::authority_file>, Offer::kFiles},
    {"prometheus-cert", 0, "FILE", kMetricsGroup, "A certificate to log in with",
     Prom<&Access::certificate_file>, Offer::kFiles},
    {"prometheus-key", 0, "FILE", kMetricsGroup, "That certificate's key", Prom<&Access::key_file>,
     Offer::kFiles},
    {"prometheus-insecure", 0, "", kMetricsGroup, "Trust any certificate of its",
     Prom<&Access::insecure>},
    {"exporter", 0, "URL", kMetricsGroup, "Scrape this exporter; repeatable",
     Own<&Options::exporters>},
    {"metrics-file", 0, "FILE", kMetricsGroup, "Read a saved scrape, or - (stdin); repeatable",
     Own<&Options::metrics_files>, Offer::kFiles},
    {"metrics-timeout", 0, "TIME", kMetricsGroup,
     "Do without a source that takes longer; 10s by default", Own<&Options::metrics_timeout>},
    {"no-metrics", 0, "", kMetricsGroup, "Read no usage", Own<&Options::no_metrics>},

    {"kubeconfig", 0, "FILE", kConnectionGroup, "In place of $KUBECONFIG or ~/.kube/config",
     Kube<&Connection::kubeconfig>, Offer::kFiles},
    {"config", 0, "FILE", kConnectionGroup, "arena's name for --kubeconfig",
     Kube<&Connection::kubeconfig>, Offer::kFiles},
    {"context", 0, "NAME", kConnectionGroup, "The kubeconfig's context to use",
     Kube<&Connection::context>, Offer::kContexts},
    {"cluster", 0, "NAME", kConnectionGroup, "The kubeconfig's cluster to use",
     Kube<&Connection::cluster>},
    {"user", 0, "NAME", kConnectionGroup, "The kubeconfig's user to use", Kube<&Connection::user>},
    {"server", 's', "URL", kConnectionGroup, "The API server's address", Kube<&Connection::server>},
    {"token", 0, "TOKEN", kConnectionGroup | kAgentGroup, "A bearer token",
     Kube<&Connection::token>},
    {"client-certificate", 0, "FILE", kConnectionGroup, "A certificate to log in with",
     Kube<&Connection::client_certificate>, Offer::kFiles},
    {"client-key", 0, "FILE", kConnectionGroup, "That certificate's key",
     Kube<&Connection::client_key>, Offer::kFiles},
    {"certificate-authority", 0, "FILE", kConnectionGroup | kAgentGroup,
     "Who signed the server's certificate", Kube<&Connection::certificate_authority>,
     Offer::kFiles},
    {"tls-server-name", 0, "NAME", kConnectionGroup | kAgentGroup,
     "The name to expect in the server's certificate", Kube<&Connection::tls_server_name>},
    {"insecure-skip-tls-verify", 0, "", kConnectionGroup | kAgentGroup,
     "Trust any server certificate", Kube<&Connection::insecure>},
    {"as", 0, "USER", kConnectionGroup, "Impersonate a user", As<&Impersonation::user>},
    {"as-group", 0, "GROUP", kConnectionGroup, "Impersonate a group too; repeatable",
     As<&Impersonation::groups>},
    {"as-uid", 0, "UID", kConnectionGroup, "Impersonate a UID too", As<&Impersonation::uid>},
    {"request-timeout", 0, "TIME", kConnectionGroup,
     "Give up on a request after this long, such as 30s", Own<&Options::request_timeout>},
    {"disable-compression", 0, "", kConnectionGroup, "Do not ask for gzip",
     Kube<&Connection::disable_compression>},

    {"help", 'h', "", kGeneralGroup, "Show this help", Own<&Options::help>},
    {"version", 0, "", kGeneralGroup, "Show the version", Own<&Options::version>},
    // arena's, so that its command lines work unchanged.
    {"arena-namespace", 0, "NAME", kGeneralGroup, "", Ignored},
    {"helm-binary", 0, "FILE", kGeneralGroup, "", Ignored},
    {"loglevel", 0, "LEVEL", kGeneralGroup, "", Ignored},
    {"pprof", 0, "", kGeneralGroup, "", Ignored},
    {"trace", 0, "", kGeneralGroup, "", Ignored},
});

}  // namespace

std::span<const Flag> Flags() { return kFlags; }

const Flag* FindFlag(std::string_view spelling) {
  const bool is_long = ConsumePrefix(spelling, "--");
  if (!is_long && (!ConsumePrefix(spelling, "-") || spelling.size() != 1)) return nullptr;
  const auto* found = std::find_if(kFlags.begin(), kFlags.end(), [&](const Flag& flag) {
    return is_long ? flag.name == spelling : flag.letter == spelling[0];
  });
  return found != kFlags.end() ? found : nullptr;
}

bool IsRepeatable(const Flag& flag) {
  static Options any;
  return std::holds_alternative<std::vector<std::string>*>(flag.target(any));
}

Status Store(const Flag& flag, std::string_view value, Options& options) {
  const Target target = flag.target(options);
  if (auto* const* on = std::get_if<bool*>(&target)) {
    const std::string lower = Lowercase(value);
    if (lower != "true" && lower != "false" && lower != "1" && lower != "0") {
      return FailAs(ErrorKind::kUsage, "--{} is true or false, not '{}'", flag.name,
                    Excerpt(value));
    }
    **on = lower == "true" || lower == "1";
  } else if (auto* const* text = std::get_if<std::string*>(&target)) {
    **text = value;
  } else if (auto* const* list = std::get_if<std::vector<std::string>*>(&target)) {
    (*list)->emplace_back(value);
  }
  return {};
}

std::vector<std::string> ValuesOf(const Flag& flag, const Options& options) {
  const Target target = flag.target(const_cast<Options&>(options));
  if (auto* const* list = std::get_if<std::vector<std::string>*>(&target)) return **list;
  if (auto* const* on = std::get_if<bool*>(&target); on != nullptr && **on) return {"true"};
  auto* const* text = std::get_if<std::string*>(&target);
  if (text != nullptr && !(*text)->empty()) return {**text};
  return {};
}

}  // namespace xpuview::command
