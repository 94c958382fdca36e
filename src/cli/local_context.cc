#include "cli/local_context.h"

#include <thread>

#include "base/text.h"
#include "cli/output_file.h"
#include "cli/progress_line.h"
#include "cli/terminal.h"
#include "cli/usage_options.h"
#include "command/clusters.h"
#include "net/proxy.h"
#include "state/demo.h"
#include "state/live.h"
#include "view/chronicler.h"

namespace xpuview::cli {
namespace {

class WithProgress final : public state::Source {
 public:
  WithProgress(std::unique_ptr<Source> source, const state::Progress& progress)
      : source_(std::move(source)), progress_(progress) {}

  Result<state::Reading> Read() override {
    if (std::exchange(has_read_, true)) return source_->Read();
    const ProgressLine line(progress_);
    return source_->Read();
  }
  bool IsLive() const override { return source_->IsLive(); }
  void AwaitChange(Milliseconds timeout) override { source_->AwaitChange(timeout); }

 private:
  const std::unique_ptr<Source> source_;
  const state::Progress& progress_;
  bool has_read_ = false;
};

class AlreadyRead final : public state::Source {
 public:
  explicit AlreadyRead(state::Reading reading) : reading_(std::move(reading)) {}
  Result<state::Reading> Read() override { return reading_; }

 private:
  const state::Reading reading_;
};

// Only the groups tell which histories to ask for, so usage is read after the objects.
class WithUsageOfGroups final : public state::Source {
 public:
  WithUsageOfGroups(std::unique_ptr<Source> objects, state::UsageOptions options,
                    state::Needs needs, std::shared_ptr<kube::Credentials> api)
      : objects_(std::move(objects)),
        options_(std::move(options)),
        needs_(std::move(needs)),
        api_(std::move(api)) {}

  Result<state::Reading> Read() override {
    ASSIGN_OR_RETURN(state::Reading reading, objects_->Read());
    const state::Needs needs = needs_.SettledFor(reading.cluster.groups());
    if (!needs.usage) {
      state::NarrowTo(needs, reading.cluster);
      return reading;
    }
    ASSIGN_OR_RETURN(state::Reading measured, Measure(reading, needs));
    const Usage* usage = measured.cluster.usage();
    // The input's own usage is all that it has.
    if (usage == reading.cluster.usage()) return measured;
    state::Pasts pasts;
    for (const Time window : needs.idle_windows) {
      pasts[window] = measured.cluster.shared_usage();
      if (window == needs.history || !usage->survey.history.end) continue;
      state::Needs of_window = needs;
      of_window.history = window;
      of_window.source_health = of_window.faults = false;
      ASSIGN_OR_RETURN(const state::Reading past, Measure(reading, of_window));
      pasts[window] = past.cluster.shared_usage();
    }
    measured.cluster.SetPasts(std::move(pasts));
    return measured;
  }

 private:
  Result<state::Reading> Measure(const state::Reading& objects, const state::Needs& needs) const {
    return WithUsage(std::make_unique<AlreadyRead>(objects), options_, needs, api_)->Read();
  }

  const std::unique_ptr<Source> objects_;
  const state::UsageOptions options_;
  const state::Needs needs_;
  const std::shared_ptr<kube::Credentials> api_;
};

// These say where one cluster or its readings are, or hold a login that must not go to the others.
Status RefuseFlagsOfOneCluster(const Options& options) {
  if (options.all_contexts && !options.contexts.empty()) {
    return FailAs(ErrorKind::kUsage, "give --contexts or --all-contexts, not both");
  }
  for (const std::string_view spelling :
       {"--filename", "--demo", "--context", "--cluster", "--server", "--user", "--token",
        "--client-certificate", "--client-key", "--tls-server-name", "--certificate-authority",
        "--prometheus", "--exporter", "--metrics-file"}) {
    if (ValuesOf(*command::FindFlag(spelling), options).empty()) continue;
    return FailAs(ErrorKind::kUsage, "{} is for one cluster, and does not go with {}", spelling,
                  options.all_contexts ? "--all-contexts" : "--contexts");
  }
  return {};
}

}  // namespace

Status LocalContext::Print(std::string_view text) { return Terminal::Print(text); }
void LocalContext::Note(std::string_view message) { Terminal::Note(message); }
bool LocalContext::HasColour() const { return Terminal::HasColour(); }

Status LocalContext::Save(const std::string& path, std::string_view what,
                          FunctionRef<Status(Write)> produce) {
  if (path == "-") return produce([](std::string_view text) { return Terminal::Print(text); });
  RETURN_IF_ERROR(WriteFile(path, produce));
  Note(fmt::format("wrote {} to {}", what, path));
  return {};
}

Status LocalContext::Pause(Milliseconds duration) {
  std::this_thread::sleep_for(std::chrono::milliseconds(duration));
  return {};
}

Result<settings::Settings> LocalContext::Settings() {
  if (!settings_) {
    const std::string path =
        options_.settings.empty() ? net::ProcessEnvironment("XPUVIEW_SETTINGS") : options_.settings;
    ASSIGN_OR_RETURN(settings_, path.empty() ? settings::Settings() : settings::LoadSettings(path));
    if (options_.demo && path.empty()) settings_->prices = state::DemoPrices();
  }
  return *settings_;
}

Result<Milliseconds> RequestTimeoutOf(const Options& options) {
  if (options.request_timeout.empty()) return 0;
  if (const auto timeout = ParseDuration(options.request_timeout)) return *timeout;
  return FailAs(ErrorKind::kUsage, "--request-timeout is a time such as 30s or 2m, not '{}'",
                Excerpt(options.request_timeout));
}

Result<std::unique_ptr<state::Source>> LocalContext::OpenObjects(const Options& options,
                                                                 state::Needs& needs) {
  if (options.demo && !options.files.empty()) {
    return FailAs(ErrorKind::kUsage, "give --demo or -f, not both");
  }
  if (options.demo) return state::OpenDemo(needs);
  if (!options.files.empty()) return state::OpenFiles(options.files, needs, progress_);

  kube::ConnectionFlags flags = options.connection;
  ASSIGN_OR_RETURN(flags.request_timeout, RequestTimeoutOf(options));
  ASSIGN_OR_RETURN(kube::Connection connection, kube::LoadConnection(flags));
  if (!options.namespace_name.empty()) connection.default_namespace = options.namespace_name;
  if (needs.subject == state::Needs::Subject::kPods && !options.all_namespaces) {
    needs.namespace_name = connection.default_namespace;
  }
  if (needs.at_home && needs.asked_namespace.empty()) {
    needs.asked_namespace = connection.default_namespace;
  }
  needs.follow = options.follow || needs.serving;
  credentials_ = std::make_shared<kube::Credentials>(std::move(connection));
  return state::OpenApi({credentials_, options.consistent}, needs, progress_);
}

Result<std::unique_ptr<state::Source>> LocalContext::OpenSource(const Options& options,
                                                                state::Needs& needs) {
  state::UsageOptions usage;
  if (needs.usage) {
    ASSIGN_OR_RETURN(const settings::Settings settings, Settings());
    ASSIGN_OR_RETURN(usage, UsageOptionsOf(options, settings));
    needs.usage = !options.no_metrics;
  }
  ASSIGN_OR_RETURN(std::unique_ptr<state::Source> source, OpenObjects(options, needs));
  // A Prometheus of the settings is not waited for by a command that can do without.
  const bool is_named = (!usage.prometheus.url.empty() && !usage.prometheus_is_default) ||
                        !usage.exporters.empty() || !usage.files.empty();
  if (needs.usage && needs.idle_timeouts) {
    source = std::make_unique<WithUsageOfGroups>(std::move(source), std::move(usage), needs,
                                                 credentials_);
  } else if (needs.usage && (is_named || !needs.usage_at_hand)) {
    source = WithUsage(std::move(source), std::move(usage), needs, credentials_);
  }
  return std::make_unique<WithProgress>(std::move(source), progress_);
}

Result<std::vector<command::ContextSource>> LocalContext::OpenContexts(const Options& options,
                                                                       state::Needs& needs) {
  RETURN_IF_ERROR(RefuseFlagsOfOneCluster(options));
  kube::ConnectionFlags flags = options.connection;
  ASSIGN_OR_RETURN(flags.request_timeout, RequestTimeoutOf(options));
  ASSIGN_OR_RETURN(std::vector<kube::ContextConnection> loaded,
                   kube::LoadConnections(flags, options.contexts));
  needs.usage &= !options.no_metrics;
  const auto open = [&](kube::Connection connection) {
    if (!options.namespace_name.empty()) connection.default_namespace = options.namespace_name;
    return state::OpenApi(
        {std::make_shared<kube::Credentials>(std::move(connection)), options.consistent}, needs,
        progress_);
  };
  std::vector<command::ContextSource> sources;
  sources.reserve(loaded.size());
  for (kube::ContextConnection& each : loaded) {
    sources.push_back({each.context, std::move(each.connection).map(open)});
  }
  return sources;
}

Result<command::History> LocalContext::HistoryOfObjects(const std::string& cluster) {
  ASSIGN_OR_RETURN(const settings::Settings settings, Settings());
  state::Needs needs = state::ServingNeeds(settings.catalog);
  ASSIGN_OR_RETURN(const auto source, OpenSource(options_, needs));
  ASSIGN_OR_RETURN(const state::Reading reading, source->Read());
  const Provenance& provenance = reading.cluster.provenance();
  ASSIGN_OR_RETURN(
      ledger_, ledger::Ledger::Open({.cluster = cluster.empty() ? settings.server.cluster : cluster,
                                     .retention = Now() - kEarliestTime}));
  RETURN_IF_ERROR(view::Chronicler({}).Tell(
      {{reading.cluster.WithAccounts(nullptr)}, provenance.as_of}, 0,
      [&](const ledger::Batch& batch) { return ledger_->Record(batch); }));
  command::History history{ledger_.get(), {}, provenance.as_of};
  history.present = reading.cluster;
  history.sees_other_clusters = true;
  history.NoteGapsOf(provenance);
  history.warnings.push_back({"partial", "ledger", "",
                              "this is of the pods in the input alone; `xpuview serve` also "
                              "remembers those that are gone"});
  return history;
}

Result<DeletionResult> LocalContext::Delete(const std::string& /*node*/, DeletionOrder /*order*/) {
  return FailAs(ErrorKind::kUsage,
                "a node's agent deletes, through its server: give --endpoint or $XPUVIEW_ENDPOINT");
}

Result<command::History> LocalContext::OpenHistory() {
  return HistoryOf(options_.cluster_name, /*or_any=*/false);
}

Result<command::History> LocalContext::OpenSharedHistory() {
  const std::string& asked = options_.cluster_name;
  const bool names_one = asked != command::kOwnCluster && !command::NamesSeveralClusters(asked);
  return HistoryOf(names_one ? asked : "", /*or_any=*/true);
}

std::string NamedLedger(const command::Options& options) {
  return options.database.empty() ? net::ProcessEnvironment("XPUVIEW_DB") : options.database;
}

Result<command::History> LocalContext::HistoryOf(const std::string& cluster, bool or_any) {
  if (options_.demo || !options_.files.empty()) {
    if (options_.database.empty()) return HistoryOfObjects(cluster);
    return FailAs(ErrorKind::kUsage, "give --db, or --demo or -f, not both");
  }
  ASSIGN_OR_RETURN(const settings::Settings settings, Settings());
  const std::string named = NamedLedger(options_);
  const bool is_usual = named.empty();
  const std::string& path = is_usual ? settings.server.database : named;
  if (path.empty()) {
    return FailAs(ErrorKind::kUsage,
                  "history is kept by `xpuview serve`. Give its address with --endpoint or "
                  "$XPUVIEW_ENDPOINT, or its ledger with --db");
  }
  const bool is_of_settings = cluster.empty() && is_usual;
  const std::string& own = is_of_settings ? settings.server.cluster : cluster;
  // Settings that name no cluster may be only a reader's.
  const bool is_guess = is_of_settings && own == settings::ServerSettings().cluster;
  ASSIGN_OR_RETURN(ledger_, ledger::Ledger::Open({.path = path,
                                                  .read_only = true,
                                                  .cluster = own,
                                                  .is_guess = is_guess,
                                                  .or_first = or_any}));
  command::History history{ledger_.get(), {}, Now()};
  history.has_own_cluster = ledger_->cluster() == own || ledger_->cluster().empty();
  history.sees_other_clusters = true;
  ASSIGN_OR_RETURN(const std::optional<Time> observed, ledger_->LastObserved());
  if (observed && *observed < history.as_of - command::kLongestLag) {
    history.warnings.push_back(
        {"stale", "ledger", "",
         fmt::format("stale: no server has watched the cluster for this ledger since {}. Jobs that "
                     "ran then are counted as running still",
                     FormatTime(*observed))});
  }
  return history;
}

Result<std::vector<ledger::CardSpan>> LocalContext::Retire(const std::string& /*node*/,
                                                           const std::string& /*uuid*/) {
  return FailAs(
      ErrorKind::kUsage,
      "cards are retired by the server that misses them. Give its address with --endpoint "
      "or $XPUVIEW_ENDPOINT");
}

}  // namespace xpuview::cli
