#include "server/fault_keeper.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include "base/log.h"
#include "render/document.h"
#include "render/fault_columns.h"
#include "render/list.h"
#include "server/fault_memory.h"
#include "view/fault_signs.h"

namespace xpuview::server {
namespace {

bool IsAgents(std::string_view source) {
  return source != fault_source::kCondition && source != fault_source::kConfigMap &&
         source != fault_source::kExporter && source != fault_source::kTaint;
}

Fault EndOf(Fault fault, Witness witness, Time now) {
  witness.lasts = false;
  witness.last = std::max(witness.last, now);
  fault.id = 0;
  fault.witnesses = {std::move(witness)};
  return fault;
}

// A receiver that is told of some namespaces sees what their tenant would.
std::string WebhookBody(const Fault& fault, const std::vector<std::string>& namespaces,
                        const state::Cluster& cluster, const std::string& cluster_name) {
  const ledger::Sight sight = [&](std::string_view name) {
    return namespaces.empty() || std::count(namespaces.begin(), namespaces.end(), name) > 0;
  };
  const std::vector<view::FaultRow> rows = view::FaultRows({fault}, &cluster, sight, Now());
  render::Datum body = render::ItemOf(render::SheetOf(render::FaultColumns(), rows, Now()), 0);
  body.Set("cluster", cluster_name);
  return render::ToJson(body, 0);
}

}  // namespace

class FaultKeeper::Parts {
 public:
  Parts(state::Live& live, const state::LiveUsage* usage, ledger::Ledger& ledger,
        const Leadership& leadership, const HoldTimes& holds, std::function<void()> on_write,
        std::vector<Fault> known)
      : live_(live),
        usage_(usage),
        ledger_(ledger),
        leadership_(leadership),
        holds_(holds),
        on_write_(std::move(on_write)) {
    TakeAll(std::move(known));
    thread_ = std::thread([this] { Run(); });
  }
  ~Parts() {
    stop_.Request();
    thread_.join();
  }

  Status Record(const std::string& node, const std::vector<FaultSign>& told) {
    const state::Cluster cluster = Current().value_or(state::Cluster({}, {}));
    std::vector<Fault> signs;
    signs.reserve(told.size());
    for (const FaultSign& sign : told) {
      view::Locate(signs.emplace_back(view::SignOfAgent(sign, node, cluster, Now())), node,
                   cluster);
    }
    const std::lock_guard lock(mutex_);
    // The report that brought these may not be among the hosts yet.
    constexpr Milliseconds kLongestLag = 2000;
    if (std::any_of(told.begin(), told.end(),
                    [](const FaultSign& sign) { return sign.stands.has_value(); })) {
      hosts_lag_until_[node] = Uptime() + kLongestLag;
    }
    return Write(std::move(signs), Telling::kEvent, cluster);
  }

  Result<std::vector<Fault>> Clear(const ledger::FaultSearch& search, const std::string& by) {
    const std::lock_guard lock(mutex_);
    ASSIGN_OR_RETURN(std::vector<Fault> cleared, ledger_.ClearFaults(search, by));
    RETURN_IF_ERROR(Reload(search.nodes));
    return cleared;
  }

  void CatchUpWith(Source source) {
    std::atomic<bool>& has_seen = source == Source::kObjects ? has_objects_ : has_readings_;
    if (has_seen || !live_.Current({})) return;
    static_cast<void>(Look());  // A failure is logged when the thread meets it.
    has_seen = true;
  }

 private:
  Status Look() {
    const std::lock_guard lock(mutex_);
    const Time now = Now();
    if (memory_.Age(now)) Publish();
    const Result<state::Cluster> cluster = Current();
    if (!cluster) return {};
    if (const std::int64_t term = leadership_.term(); term == 0 || term != term_) {
      // The leadership tells of a ledger that cannot be read.
      if (!ReadAll(term) || term == 0) {
        earlier_.TakeUsageOf(*cluster);
        return {};
      }
    }
    std::erase_if(hosts_lag_until_, [](const auto& entry) { return entry.second <= Uptime(); });
    std::vector<Fault> news;
    for (const state::SharedNode& index : cluster->nodes()) {
      if (index->node != nullptr || cluster->provenance().Of(Kind::kNode) != Coverage::kAll) {
        AddNews(index->name, PresentSigns(index, *cluster, now), *cluster, now, news);
      }
    }
    for (const auto& entry : memory_.known()) {
      const state::NodeIndex* index = cluster->FindNode(entry.first);
      if (index == nullptr ||
          (index->node == nullptr && cluster->provenance().Of(Kind::kNode) == Coverage::kAll)) {
        AddNews(entry.first, {}, *cluster, now, news);
      }
    }
    std::erase_if(of_objects_,
                  [&](const auto& entry) { return cluster->FindNode(entry.first) == nullptr; });
    RETURN_IF_ERROR(Write(std::move(news), Telling::kPresent, *cluster));
    earlier_.TakeUsageOf(*cluster);
    return {};
  }

  struct Remembered {
    state::SharedNode index;
    view::ObjectSigns found;
  };

  void Run() {
    constexpr Milliseconds kTick = 1000;
    constexpr Milliseconds kWhileUnready = 20;
    while (!live_.Current({}) && stop_.Sleep(kWhileUnready)) {
    }
    for (bool was_sound = true; !stop_.requested(); stop_.Sleep(kTick)) {
      const Status status = Look();
      has_objects_ = true;
      if (std::exchange(was_sound, status.has_value()) && !status) {
        Log(Level::kError, "cannot record faults, and will keep trying",
            {{"detail", status.error().message}});
      }
    }
  }

  Result<state::Cluster> Current() const {
    ASSIGN_OR_RETURN(state::Cluster cluster, live_.Current({}));
    if (usage_ != nullptr) usage_->AddLatestTo(cluster);
    return cluster;
  }

  std::vector<Fault> PresentSigns(const state::SharedNode& index, const state::Cluster& cluster,
                                  Time now) {
    const std::string_view node = index->name;
    std::vector<Fault> signs = view::SignsInReadings(node, cluster, &earlier_, now);
    if (index->device_info == nullptr && index->devices.empty() &&
        (index->node == nullptr || index->node->troubles.IsDefault())) {
      if (const auto old = of_objects_.find(node); old != of_objects_.end()) of_objects_.erase(old);
    } else {
      Remembered& last = of_objects_[std::string(node)];
      if (last.index != index) last = {index, view::SignsInObjects(*index, cluster, now)};
      signs.insert(signs.end(), last.found.signs.begin(), last.found.signs.end());
    }
    if (!hosts_lag_until_.contains(node)) {
      for (Fault& sign : view::SignsOfHost(node, cluster, now)) signs.push_back(std::move(sign));
    }
    for (Fault& sign : signs) view::Locate(sign, node, cluster);
    return signs;
  }

  bool HasEnded(const Fault& fault, const Witness& witness, const std::vector<Fault>& signs,
                const state::Cluster& cluster, Time now) const {
    const auto shows_it = [&](const Fault& sign) {
      return sign.witnesses[0].source == witness.source && IsSameTrouble(sign, fault);
    };
    const auto objects = of_objects_.find(fault.node);
    const bool is_unread = IsAgents(witness.source) ? hosts_lag_until_.contains(fault.node)
                                                    : witness.source == fault_source::kConfigMap &&
                                                          objects != of_objects_.end() &&
                                                          objects->second.found.is_garbled;
    return witness.lasts && !is_unread && std::none_of(signs.begin(), signs.end(), shows_it) &&
           view::WouldShow(fault, witness, cluster, now);
  }

  // Adds the signs, and the ends of what they no longer show, if any of that is news.
  void AddNews(std::string_view node, std::vector<Fault> signs, const state::Cluster& cluster,
               Time now, std::vector<Fault>& news) const {
    static const std::vector<Fault> kNone;
    const auto found = memory_.known().find(node);
    const std::vector<Fault>& known = found != memory_.known().end() ? found->second : kNone;
    for (const Fault& fault : known) {
      for (const Witness& witness : fault.witnesses) {
        if (HasEnded(fault, witness, signs, cluster, now)) {
          news.push_back(EndOf(fault, witness, now));
        }
      }
    }
    if (signs.empty()) return;
    std::vector<Fault> folded = known;
    for (const Fault& sign : signs) Fold(sign, Telling::kPresent, folded);
    if (folded != known) news.insert(news.end(), signs.begin(), signs.end());
  }

  Status Write(std::vector<Fault> signs, Telling telling, const state::Cluster& cluster) {
    if (signs.empty()) return {};
    std::vector<std::string> nodes;
    for (const Fault& sign : signs) {
      if (nodes.empty() || nodes.back() != sign.node) nodes.push_back(sign.node);
    }
    const auto body = [&](const Fault& fault, const std::vector<std::string>& namespaces) {
      return WebhookBody(fault, namespaces, cluster, ledger_.cluster());
    };
    const ledger::FaultNews news{std::move(signs), telling, body};
    if (Status written = ledger_.RecordFaults(news); !written) {
      memory_.Presume(news.signs, telling, holds_, Now());
      Publish();
      return written;
    }
    on_write_();
    return Reload(nodes);
  }

  Status ReadAll(std::int64_t term) {
    if (term != 0) RETURN_IF_ERROR(ledger_.ApplyHoldTimes());
    ASSIGN_OR_RETURN(std::vector<Fault> known, ledger_.Faults({.since = Now()}));
    TakeAll(std::move(known));
    term_ = term;
    return {};
  }

  void TakeAll(std::vector<Fault> known) {
    FaultMemory::ByNode by_node;
    for (const auto& entry : memory_.known()) by_node.try_emplace(entry.first);
    for (Fault& fault : known) by_node[fault.node].push_back(std::move(fault));
    memory_.Take(std::move(by_node), Now());
    Publish();
  }

  Status Reload(const std::vector<std::string>& nodes) {
    const Time now = Now();
    FaultMemory::ByNode recorded;
    for (const std::string& node : nodes) {
      ASSIGN_OR_RETURN(recorded[node], ledger_.Faults({.nodes = {node}, .since = now}));
    }
    memory_.Take(std::move(recorded), now);
    Publish();
    return {};
  }

  void Publish() { live_.SetFaults(std::make_shared<const state::OpenFaults>(memory_.open())); }

  state::Live& live_;
  const state::LiveUsage* const usage_;
  ledger::Ledger& ledger_;
  const Leadership& leadership_;
  const HoldTimes holds_;
  const std::function<void()> on_write_;
  Stop stop_;
  // Whether a look has taken them in.
  std::atomic<bool> has_objects_ = false;
  std::atomic<bool> has_readings_ = false;

  std::mutex mutex_;  // Guards the rest, and is held while writing, so that they stay in step.
  std::int64_t term_ = leadership_.HasReplicas() ? 0 : leadership_.term();  // When all was read.
  FaultMemory memory_;
  std::map<std::string, Remembered, std::less<>> of_objects_;
  std::map<std::string, Milliseconds, std::less<>> hosts_lag_until_;
  state::Cluster earlier_{{}, {}};  // The usage of the last look.
  std::thread thread_;
};

FaultKeeper::FaultKeeper(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
FaultKeeper::~FaultKeeper() = default;

Result<std::unique_ptr<FaultKeeper>> FaultKeeper::Start(
    state::Live& live, const state::LiveUsage* usage, ledger::Ledger& ledger,
    const Leadership& leadership, const HoldTimes& holds, std::function<void()> on_write) {
  ASSIGN_OR_RETURN(std::vector<Fault> known, ledger.Faults({.since = Now()}));
  return std::unique_ptr<FaultKeeper>(new FaultKeeper(std::make_unique<Parts>(
      live, usage, ledger, leadership, holds, std::move(on_write), std::move(known))));
}

Status FaultKeeper::Record(const std::string& node, const std::vector<FaultSign>& signs) {
  return signs.empty() ? Status() : parts_->Record(node, signs);
}

Result<std::vector<Fault>> FaultKeeper::Clear(const ledger::FaultSearch& search,
                                              const std::string& by) {
  return parts_->Clear(search, by);
}

void FaultKeeper::CatchUpWith(Source source) { parts_->CatchUpWith(source); }

}  // namespace xpuview::server
