#include "metrics/discovery.h"

#include <algorithm>
#include <array>
#include <future>
#include <map>

#include "base/text.h"
#include "kube/decode/json_stream.h"
#include "metrics/exporters.h"

namespace xpuview::metrics {
namespace {

struct ServiceMark {
  std::string_view label;
  std::string_view value;
  int port = 0;
  std::string_view component = "*";  // A pattern for app.kubernetes.io/component.
  std::string_view path;
};

constexpr std::string_view kNameLabel = "app.kubernetes.io/name";

// arena's three come first. Stores of several clusters come last, as they need a filter.
constexpr auto kServiceMarks = std::to_array<ServiceMark>({
    {"kubernetes.io/service-name", "prometheus-admin", 9335},
    {"kubernetes.io/service-name", "prometheus-server", 9090},
    {"kubernetes.io/name", "Prometheus", 9090},
    {"app", "kube-prometheus-stack-prometheus", 9090},
    {kNameLabel, "prometheus", 9090, "prometheus|server|"},
    {"operated-prometheus", "true", 9090},
    {"app", "prometheus", 9090, "prometheus|server|"},
    {kNameLabel, "victoria-metrics-single", 8428},
    {kNameLabel, "vmsingle", 8429},
    {kNameLabel, "thanos-query", 9090},
    {kNameLabel, "thanos", 9090, "query"},
    {kNameLabel, "victoria-metrics-cluster", 8481, "vmselect", "/select/0/prometheus"},
    {kNameLabel, "vmselect", 8481, "*", "/select/0/prometheus"},
    {kNameLabel, "mimir", 8080, "query-frontend", "/prometheus"},
});

class ItemVisitor final : public kube::DocumentHandler {
 public:
  explicit ItemVisitor(FunctionRef<void(Json)> visit) : visit_(visit) {}

  Status Document(Json document) override {
    document["items"].ForEachElement(visit_);
    return {};
  }
  void ListFields(Json /*fields*/) override {}
  Status Item(Json item) override {
    visit_(item);
    return {};
  }
  Status EndList(bool /*closed*/) override { return {}; }

 private:
  FunctionRef<void(Json)> visit_;
};

Status ListAll(kube::Credentials& api, std::string_view resource, std::string_view selector,
               Milliseconds timeout, const Stop& stop, FunctionRef<void(Json)> visit) {
  const Channel channel{.request = {.headers = {{"Accept", "application/json"}}},
                        .api = &api,
                        .right = fmt::format("list {}", resource)};
  ItemVisitor visitor(visit);
  kube::JsonStream stream(visitor);
  net::HttpClient http;
  return Fetch(http, channel,
               fmt::format("/api/v1/{}?resourceVersion=0&labelSelector={}", resource,
                           net::PercentEncode(selector)),
               timeout, stop, stream);
}

// The usual port if it is there, else one by the usual names, else the only one.
std::optional<std::int64_t> ChoosePort(const std::vector<Json>& ports, std::string_view number_key,
                                       int usual, std::string_view names) {
  for (const Json port : ports) {
    if (port[number_key].AsInt() == usual) return usual;
  }
  for (const Json port : ports) {
    if (MatchesPattern(names, port["name"].StringOrEmpty())) return port[number_key].AsInt();
  }
  return ports.size() == 1 ? ports[0][number_key].AsInt() : std::nullopt;
}

Channel Proxied(kube::Credentials& api, Json metadata, std::string_view resource, std::int64_t port,
                std::string_view path) {
  const std::string_view space = metadata["namespace"].StringOrEmpty();
  const std::string_view name = metadata["name"].StringOrEmpty();
  return {.name = fmt::format("{}/{}:{}", space, name, port),
          .request = {.target = fmt::format("/api/v1/namespaces/{}/{}/http:{}:{}/proxy{}",
                                            net::PercentEncode(space), resource,
                                            net::PercentEncode(name), port, path)},
          .api = &api,
          .right = fmt::format("get {}/proxy", resource)};
}

std::optional<ExporterPod> AsExporterPod(kube::Credentials& api, Json pod) {
  std::vector<StringMap::Entry> labels;
  pod["metadata"]["labels"].ForEachMember(
      [&](std::string_view key, Json value) { labels.emplace_back(key, value.StringOrEmpty()); });
  const std::optional<MarkedPod> mark = FindPodMark(StringMap(std::move(labels)));
  const std::string_view phase = pod["status"]["phase"].StringOrEmpty();
  const std::string_view node = pod["spec"]["nodeName"].StringOrEmpty();
  if (!mark || node.empty() || phase == "Succeeded" || phase == "Failed") {
    return std::nullopt;
  }
  std::vector<Json> ports;
  pod["spec"]["containers"].ForEachElement([&](Json container) {
    container["ports"].ForEachElement([&](Json port) { ports.push_back(port); });
  });
  const std::int64_t port =
      ChoosePort(ports, "containerPort", mark->port, "metrics|http-metrics").value_or(mark->port);
  return ExporterPod{std::string(pod["metadata"]["name"].StringOrEmpty()),
                     std::string(node),
                     std::string(pod["status"]["podIP"].StringOrEmpty()),
                     std::string(phase),
                     mark->vendor,
                     Proxied(api, pod["metadata"], "pods", port, "/metrics")};
}

}  // namespace

Result<std::vector<Channel>> FindPrometheus(kube::Credentials& api, Milliseconds timeout,
                                            const Stop& stop) {
  constexpr std::size_t kMostTried = 4;
  std::map<std::pair<const ServiceMark*, std::string>, Channel> found;
  RETURN_IF_ERROR(ListAll(api, "services", "", timeout, stop, [&](Json service) {
    const Json labels = service["metadata"]["labels"];
    const std::string_view component = labels["app.kubernetes.io/component"].AsString().value_or(
        labels["component"].StringOrEmpty());
    const auto* mark =
        std::find_if(kServiceMarks.begin(), kServiceMarks.end(), [&](const ServiceMark& known) {
          return labels[known.label].StringOrEmpty() == known.value &&
                 MatchesPattern(known.component, component);
        });
    if (mark == kServiceMarks.end()) return;
    std::vector<Json> ports;
    service["spec"]["ports"].ForEachElement([&](Json port) { ports.push_back(port); });
    const std::int64_t port =
        ChoosePort(ports, "port", mark->port, "http|web|http-web|http-metrics")
            .value_or(mark->port);
    Channel channel = Proxied(api, service["metadata"], "services", port, mark->path);
    found[{mark, channel.name}] = channel;
  }));
  std::vector<Channel> channels;
  for (auto& entry : found) {
    if (channels.size() < kMostTried) channels.push_back(std::move(entry.second));
  }
  return channels;
}

Result<std::vector<ExporterPod>> FindExporterPods(kube::Credentials& api, Milliseconds timeout,
                                                  const Stop& stop) {
  using Pods = std::map<std::string, ExporterPod>;
  // A selector cannot say "or" between keys, so each has a list.
  std::map<std::string_view, std::vector<std::string>> values;
  for (const Exporter& exporter : Exporters()) {
    for (const PodMark& mark : exporter.pods) AddUnique(values[mark.label], mark.value);
  }
  const auto list = [&](const std::string& selector) -> Result<Pods> {
    Pods pods;
    RETURN_IF_ERROR(ListAll(api, "pods", selector, timeout, stop, [&](Json item) {
      if (const auto pod = AsExporterPod(api, item)) pods[pod->channel.name] = *pod;
    }));
    return pods;
  };
  std::vector<std::future<Result<Pods>>> lists;
  lists.reserve(values.size());
  for (const auto& [label, choices] : values) {
    lists.push_back(
        std::async(std::launch::async, list, fmt::format("{} in ({})", label, Join(choices, ","))));
  }
  Pods all;
  for (std::future<Result<Pods>>& listed : lists) {
    ASSIGN_OR_RETURN(Pods pods, listed.get());
    all.merge(pods);
  }
  std::vector<ExporterPod> pods;
  pods.reserve(all.size());
  for (auto& entry : all) pods.push_back(std::move(entry.second));
  return pods;
}

}  // namespace xpuview::metrics
