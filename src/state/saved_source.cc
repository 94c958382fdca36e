// Sources that never change: files, and the demo, which is read as one.
#include <algorithm>

#include "base/text.h"
#include "kube/file/file_reader.h"
#include "kube/kinds.h"
#include "scheme/scheme.h"
#include "settings/group_readers.h"
#include "settings/settings.h"
#include "state/demo.h"
#include "state/grouper.h"
#include "state/locate.h"
#include "state/owners.h"
#include "state/plan.h"
#include "state/snapshot.h"
#include "state/source.h"

namespace xpuview::state {
namespace {

// Of a kind that the input lacks and the answer would use, unless a snapshot has said why.
void WarnOfMissingKinds(const Needs& needs, bool has_devices, Provenance& provenance) {
  const auto warn = [&](Kind kind, std::string_view lost, std::string_view scope) {
    const std::string resource(kube::InfoOf(kind).resource);
    const bool is_explained =
        std::any_of(provenance.warnings.begin(), provenance.warnings.end(),
                    [&](const Warning& warning) { return warning.source == resource; });
    if (provenance.Of(kind) != Coverage::kNone || is_explained) return;
    provenance.warnings.push_back(
        {"not-listed", resource, "",
         fmt::format("the input has no {0}{1}. To add them: kubectl get {0}{2} -o json", resource,
                     lost, scope)});
  };
  warn(Kind::kNode, ", so totals, models and shares are unknown", "");
  warn(Kind::kPod, ", so what is held and free is unknown", " -A");
  if (needs.events) warn(Kind::kEvent, "", " -A");
  if (has_devices) warn(Kind::kResourceClaim, ", so what is held under DRA is unknown", " -A");
  if (needs.demand && provenance.Of(Kind::kWorkload) != Coverage::kAll &&
      std::none_of(provenance.warnings.begin(), provenance.warnings.end(),
                   [](const Warning& warning) { return warning.source == kQueuesSource; })) {
    provenance.warnings.push_back(
        {"not-listed", std::string(kQueuesSource), "",
         "work that waits in a queue, if any, is not all in the input. To add it: kubectl get jobs "
         "-A -o json, and likewise Kueue's workloads or Volcano's podgroups"});
  }
}

Provenance ProvenanceOf(const kube::SavedObjects& saved, const std::vector<SharedRecord>& records,
                        const Needs& needs, bool has_devices) {
  Provenance provenance{.as_of = saved.oldest_file.value_or(kLatestTime)};
  for (std::size_t i = 0; i < kKindCount; ++i) {
    provenance.coverage[i] = saved.listed[i] ? Coverage::kAll : Coverage::kNone;
  }
  if (Coverage& queues = provenance.Of(Kind::kWorkload); queues == Coverage::kAll && needs.demand) {
    queues = QueuesAmong(records);
  }
  if (saved.some_namespaces_only) {
    provenance.Of(Kind::kPod) = Coverage::kPartial;
    provenance.warnings.push_back(
        {"partial", "pods", "",
         "partial answer: the dump has the pods of some namespaces only. For all of them: "
         "kubectl cluster-info dump --all-namespaces"});
  }
  for (const SnapshotHeader& header : saved.snapshots) AddProvenance(header, needs, provenance);
  if (provenance.as_of == kLatestTime) provenance.as_of = Now();
  WarnOfMissingKinds(needs, has_devices, provenance);
  for (const auto& [file, count] : saved.unidentified) {
    provenance.warnings.push_back(
        {"bad-object", "file", file,
         fmt::format("{}: left out {} without a kind or a name", file, Plural(count, "item"))});
  }
  return provenance;
}

// The user's own declarations go before those that a snapshot was made with.
Result<Catalog> CatalogOf(const kube::SavedObjects& saved, Catalog catalog) {
  for (const SnapshotHeader& header : saved.snapshots) {
    const Result<settings::Settings> stored = settings::ParseSettings(header.settings);
    if (!stored) return Within("the snapshot's settings", stored.error());
    for (const DeclaredResource& resource : stored->catalog.resources) {
      const auto covers = [&](const DeclaredResource& own) {
        return own.name == resource.name &&
               (own.nodes.empty() || own.nodes.text() == resource.nodes.text());
      };
      if (std::none_of(catalog.resources.begin(), catalog.resources.end(), covers)) {
        catalog.resources.push_back(resource);
      }
    }
    for (const DeclaredDriver& driver : stored->catalog.drivers) {
      const auto is_same = [&](const DeclaredDriver& own) { return own.name == driver.name; };
      if (std::none_of(catalog.drivers.begin(), catalog.drivers.end(), is_same)) {
        catalog.drivers.push_back(driver);
      }
    }
  }
  return catalog;
}

// The user's own definitions, in the settings or among the input, go before a snapshot's.
Status AddGroups(const std::vector<SnapshotHeader>& snapshots, Needs needs, Cluster& cluster) {
  GroupSettings& groups = needs.catalog.groups;
  Provenance& provenance = cluster.mutable_provenance();
  const auto newest = std::max_element(
      snapshots.begin(), snapshots.end(),
      [](const SnapshotHeader& a, const SnapshotHeader& b) { return a.as_of < b.as_of; });
  if (!groups.defined.empty() || cluster.FindConfigMap(groups.map_namespace, groups.map_name)) {
    std::erase_if(provenance.warnings,
                  [](const Warning& warning) { return warning.source == kGroupsSource; });
  } else if (newest != snapshots.end()) {
    Result<std::vector<ResourceGroup>> stored =
        settings::ParseGroups(newest->groups, newest->groups_from == NameOf(GroupOrigin::kConfigMap)
                                                  ? GroupOrigin::kConfigMap
                                                  : GroupOrigin::kSettings);
    if (!stored) return Within("the snapshot's groups", stored.error());
    groups.defined = std::move(*stored);
    provenance.groups_unread = newest->groups_from == kGroupsUnknown;
  }
  Grouper(std::move(needs)).Apply(cluster);
  return {};
}

// Of several snapshots, only one has readings that can be set against each other.
Usage NewestUsage(kube::SavedObjects saved) {
  Usage usage;
  std::optional<std::pair<bool, std::optional<Time>>> best;
  auto first = std::make_move_iterator(saved.readings.begin());
  for (SnapshotHeader& header : saved.snapshots) {
    if (const std::pair merit(header.readings > 0, header.as_of); merit > best) {
      best = merit;
      usage = {std::move(header.survey), {first, first + header.readings}};
    }
    first += header.readings;
  }
  return usage;
}

// Of several reports for one node, the newest.
std::shared_ptr<const Hosts> NewestHosts(Hosts hosts) {
  std::stable_sort(hosts.begin(), hosts.end(), [](const auto& a, const auto& b) {
    return std::tie(a->node, b->heard) < std::tie(b->node, a->heard);
  });
  const auto is_same = [](const auto& a, const auto& b) { return a->node == b->node; };
  hosts.erase(std::unique(hosts.begin(), hosts.end(), is_same), hosts.end());
  return std::make_shared<const Hosts>(std::move(hosts));
}

class FileSource final : public Source {
 public:
  FileSource(std::vector<std::string> paths, Needs needs, Progress& progress)
      : paths_(std::move(paths)), needs_(std::move(needs)), progress_(progress) {}

  Result<Reading> Read() override {
    progress_.started = true;
    Store store(needs_);
    ASSIGN_OR_RETURN(kube::SavedObjects saved,
                     kube::ReadFiles(paths_, store.AddSink(SetKind::kSaved),
                                     [&](std::size_t bytes) { progress_.bytes += bytes; }));
    ASSIGN_OR_RETURN(Catalog catalog, CatalogOf(saved, needs_.catalog));
    std::vector<SharedRecord> records = store.Take().records;
    const bool has_devices =
        std::any_of(records.begin(), records.end(), [&](const SharedRecord& record) {
          const auto* slice = std::get_if<ResourceSlice>(record.get());
          return slice != nullptr && !scheme::VendorOfDriver(slice->driver, catalog).empty();
        });
    Provenance provenance = ProvenanceOf(saved, records, needs_, has_devices);
    Cluster cluster(std::move(records), std::move(provenance), std::move(catalog));
    RETURN_IF_ERROR(AddGroups(saved.snapshots, needs_, cluster));
    cluster.SetHosts(NewestHosts(std::move(saved.hosts)));
    if (needs_.usage && !saved.snapshots.empty()) cluster.SetUsage(NewestUsage(std::move(saved)));
    return Reading{std::move(cluster)};
  }

 private:
  std::vector<std::string> paths_;
  Needs needs_;
  Progress& progress_;
};

class DemoSource final : public Source {
 public:
  explicit DemoSource(Needs needs) : needs_(std::move(needs)) {}

  Result<Reading> Read() override {
    Provenance provenance{.as_of = as_of_};
    provenance.coverage.fill(Coverage::kAll);
    provenance.warnings.push_back(
        {"demo", "demo", "", "this is the built-in demo cluster: all of it is made up"});
    Store store(needs_);
    kube::Sink& sink = store.AddSink();
    kube::Contents contents;
    kube::ObjectReader reader(sink, contents);
    const std::string objects = DemoObjects(provenance.as_of);
    sink.BeginSync();
    RETURN_IF_ERROR(kube::ReadDocuments(kube::OpenMemory(objects), reader));
    sink.CommitSync();
    Cluster cluster(store.Take().records, std::move(provenance), needs_.catalog);
    cluster.SetHosts(std::make_shared<const Hosts>(DemoHosts(cluster.provenance().as_of)));
    Grouper(needs_).Apply(cluster);
    if (const Needs needs = needs_.SettledFor(cluster.groups()); needs.usage) {
      RETURN_IF_ERROR(AddDemoUsage(cluster, needs));
    }
    return Reading{std::move(cluster)};
  }

 private:
  Needs needs_;
  const Time as_of_ = Now();  // Its objects are dated by this, and must be the same each time.
};

}  // namespace

std::unique_ptr<Source> OpenFiles(std::vector<std::string> paths, Needs needs, Progress& progress) {
  return std::make_unique<FileSource>(std::move(paths), std::move(needs), progress);
}

std::unique_ptr<Source> OpenDemo(Needs needs) {
  return std::make_unique<DemoSource>(std::move(needs));
}

Status AddDemoUsage(Cluster& cluster, const Needs& needs) {
  const auto add = [&](Time window) -> Status {
    ASSIGN_OR_RETURN(metrics::Harvest harvest, DemoHarvest(cluster.provenance().as_of, window));
    cluster.SetUsage(Locate(std::move(harvest), cluster, needs,
                            [] { return std::vector<metrics::ExporterPod>(); }));
    return {};
  };
  Pasts pasts;
  for (const Time window : needs.idle_windows) {
    RETURN_IF_ERROR(add(window));
    pasts[window] = cluster.shared_usage();
  }
  cluster.SetPasts(std::move(pasts));
  return add(needs.history);
}

}  // namespace xpuview::state
