// Chooses where usage comes from, and reads it while the objects are being listed.
#include "state/usage_source.h"

#include <algorithm>
#include <future>

#include "base/text.h"
#include "metrics/discovery.h"
#include "metrics/prometheus.h"
#include "metrics/scrape.h"
#include "scheme/scheme.h"
#include "state/locate.h"

namespace xpuview::state {
namespace {

using metrics::Harvest;

SourceReport Absent(std::string_view kind, std::string name, std::string detail,
                    std::string_view next) {
  return {std::string(kind), std::move(name), std::string(source_state::kAbsent), std::move(detail),
          std::string(next)};
}

class UsageSource final : public Source {
 public:
  UsageSource(std::unique_ptr<Source> objects, UsageOptions options, Needs needs,
              std::shared_ptr<kube::Credentials> api)
      : objects_(std::move(objects)),
        options_(std::move(options)),
        needs_(std::move(needs)),
        api_(std::move(api)),
        asking_{metrics::Filter::ParseAll(options_.prometheus.filters).value_or(metrics::Filter()),
                needs_.history, needs_.source_health, options_.timeout, needs_.faults} {}

  Result<Reading> Read() override {
    // A login may use the terminal, and one that fails should be tried once.
    if (api_) RETURN_IF_ERROR(api_->Current());
    std::future<Harvest> early;
    if (api_ || IsTold()) early = std::async(std::launch::async, [this] { return AskServers(); });
    Result<Reading> reading = objects_->Read();
    if (!reading) {
      stop_.Request();
      return reading;
    }
    Cluster& cluster = reading->cluster;
    if (!early.valid() && cluster.usage() != nullptr) return reading;
    Harvest harvest = early.valid() ? early.get() : AskServers();
    for (const std::string& path : options_.files) {
      harvest.Add(metrics::ReadMetricsFile(path, cluster.provenance().as_of));
    }
    if (!HasAddress()) Search(cluster, harvest);
    cluster.SetUsage(Locate(std::move(harvest), cluster, needs_,
                            [&] { return api_ ? ExporterPods().value_or(Pods()) : Pods(); }));
    return reading;
  }

  void Interrupt() override { stop_.Request(); }
  bool IsLive() const override { return objects_->IsLive(); }
  void AwaitChange(Milliseconds timeout) override { objects_->AwaitChange(timeout); }

 private:
  using Pods = std::vector<metrics::ExporterPod>;

  struct Setback {
    Harvest harvest;
    Milliseconds until = 0;
  };

  bool IsTold() const { return HasAddress() && !options_.prometheus_is_default; }
  bool HasAddress() const {
    return !options_.prometheus.url.empty() || !options_.exporters.empty() ||
           !options_.files.empty();
  }

  // A source that has kept a refresh waiting in vain is left alone for a while.
  template <typename Ask>
  Harvest Patiently(Setback& last, const Ask& ask) const {
    constexpr int kRestingTimeouts = 6;
    const Milliseconds start = Uptime();
    if (start < last.until) return last.harvest;
    Harvest harvest = ask();
    if (harvest.observations.empty() && Uptime() - start >= options_.timeout / 2) {
      last = {harvest, Uptime() + kRestingTimeouts * options_.timeout};
    }
    return harvest;
  }

  // All that can be asked before the objects are in.
  Harvest AskServers() {
    return Patiently(of_servers_, [this] {
      Harvest harvest = HasAddress() ? AskAddresses() : api_ ? AskServices() : Harvest();
      if (options_.on_archive) {
        options_.on_archive(
            service_ ? std::optional(metrics::Archive{*service_, asking_.filter, options_.timeout})
                     : std::nullopt);
      }
      return harvest;
    });
  }

  Harvest AskAddresses() {
    Harvest harvest;
    service_.reset();
    if (const std::string& url = options_.prometheus.url; !url.empty()) {
      if (const Result<metrics::Channel> channel = OpenPrometheus(options_.prometheus)) {
        harvest = ReadPrometheus(*channel, asking_, stop_);
        if (!harvest.observations.empty()) service_ = *channel;
      } else {
        harvest.NoteFailure(metrics::kPrometheusKind, metrics::PrintableUrl(url), channel.error());
      }
    }
    std::vector<metrics::ScrapeTarget> targets;
    for (const std::string& url : options_.exporters) {
      if (const Result<metrics::Channel> channel = metrics::OpenExporter(url)) {
        targets.push_back({*channel, {channel->name, channel->request.server.Authority()}});
      } else {
        harvest.NoteFailure(metrics::kExporterKind, metrics::PrintableUrl(url), channel.error());
      }
    }
    harvest.Add(Scrape(targets, options_.timeout, stop_));
    return harvest;
  }

  Harvest AskServices() {
    Harvest harvest;
    const Milliseconds start = Uptime();
    const Result<std::vector<metrics::Channel>> channels =
        service_ ? std::vector{*service_} : metrics::FindPrometheus(*api_, options_.timeout, stop_);
    service_.reset();
    if (!channels) {
      harvest.survey.sources.push_back(
          metrics::ReportOf(metrics::kPrometheusKind, "services", channels.error()));
      return harvest;
    }
    if (channels->empty()) {
      harvest.survey.sources.push_back(Absent(metrics::kPrometheusKind, "services",
                                              "no Service has the labels of a Prometheus",
                                              "If there is one, give --prometheus URL"));
    }
    for (const metrics::Channel& channel : *channels) {
      metrics::Channel with_headers = channel;
      AddHeaders(options_.prometheus, with_headers);
      AddIfBetter(harvest, ReadPrometheus(with_headers, asking_, stop_));
      if (!harvest.observations.empty()) service_ = channel;
      if (service_ || Uptime() - start >= options_.timeout) break;
    }
    return harvest;
  }

  // Once one source has answered, that others have nothing is no cause for a warning.
  static void AddIfBetter(Harvest& harvest, Harvest next) {
    if (!next.observations.empty()) {
      std::erase_if(harvest.survey.warnings,
                    [](const Warning& warning) { return warning.code == "no-metrics"; });
    }
    harvest.Add(std::move(next));
  }

  Result<Pods> ExporterPods() const {
    return metrics::FindExporterPods(*api_, options_.timeout, stop_);
  }

  // Whether the answer has cards of that vendor on the node.
  bool BearsOnAnswer(const Cluster& cluster, const metrics::ExporterPod& pod) const {
    const NodeIndex* index = cluster.FindNode(pod.node);
    if (index == nullptr) return false;
    const bool is_asked_for =
        needs_.subject == Needs::Subject::kNodes
            ? needs_.AdmitsName(pod.node) && (index->node != nullptr || needs_.selector.empty())
            : std::any_of(index->pods.begin(), index->pods.end(), [&](const Pod* holder) {
                return !holder->Finished() && needs_.AdmitsPod(holder->meta);
              });
    if (!is_asked_for || index->node == nullptr) return is_asked_for;
    const std::vector<Pool> pools = cluster.AccountOf(*index).pools;
    return std::any_of(pools.begin(), pools.end(),
                       [&](const Pool& pool) { return pool.vendor == pod.vendor; });
  }

  void ScrapePods(const Cluster& cluster, Harvest& harvest) {
    const Result<Pods> pods = ExporterPods();
    std::vector<SourceReport>& reports = harvest.survey.sources;
    if (!pods) {
      return reports.push_back(metrics::ReportOf(metrics::kExporterKind, "pods", pods.error()));
    }
    std::vector<metrics::ScrapeTarget> targets;
    Harvest waiting;
    for (const metrics::ExporterPod& pod : *pods) {
      if (!BearsOnAnswer(cluster, pod)) continue;
      if (pod.phase == "Running") {
        targets.push_back({pod.channel, {.name = pod.channel.name, .node_names = {pod.node}}});
        continue;
      }
      waiting.NoteFailure(metrics::kExporterKind, pod.channel.name,
                          {.message = "its pod is not running. See why with kubectl describe pod"});
      waiting.survey.sources.back().node = pod.node;
    }
    if (targets.empty() && !waiting.survey.attempted) {
      reports.push_back(Absent(metrics::kExporterKind, "pods",
                               "no pod on these nodes has the labels of an exporter",
                               "Install the vendor's exporter, or give --exporter URL"));
    }
    AddIfBetter(harvest,
                Patiently(of_pods_, [&] { return Scrape(targets, options_.timeout, stop_); }));
    harvest.Add(std::move(waiting));
  }

  // For when no address was given.
  void Search(const Cluster& cluster, Harvest& harvest) {
    if (!api_) {
      harvest.survey.sources.push_back(
          Absent(metrics::kFileKind, "metrics", "saved objects have no usage", kNameASource));
      return;
    }
    if (harvest.observations.empty()) ScrapePods(cluster, harvest);
    if (harvest.survey.attempted) return;
    std::vector<std::string> causes;
    for (const SourceReport& report : harvest.survey.sources) AddUnique(causes, report.detail);
    harvest.Warn("no-metrics", "",
                 fmt::format("usage is unknown: {}. {}, or --no-metrics", Join(causes, ", and "),
                             kNameASource));
  }

  const std::unique_ptr<Source> objects_;
  const UsageOptions options_;
  const Needs needs_;
  const std::shared_ptr<kube::Credentials> api_;
  const metrics::Asking asking_;
  Stop stop_;
  Setback of_servers_;
  Setback of_pods_;
  std::optional<metrics::Channel> service_;  // The Prometheus that had readings last time.
};

}  // namespace

std::unique_ptr<Source> WithUsage(std::unique_ptr<Source> objects, UsageOptions options,
                                  Needs needs, std::shared_ptr<kube::Credentials> api) {
  return std::make_unique<UsageSource>(std::move(objects), std::move(options), std::move(needs),
                                       std::move(api));
}

}  // namespace xpuview::state
