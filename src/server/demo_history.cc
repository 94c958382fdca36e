#include "server/demo_history.h"

#include <array>
#include <cmath>

#include "model/fault_sign.h"
#include "server/demo_jobs.h"
#include "state/source.h"
#include "view/chronicler.h"
#include "view/fault_signs.h"

namespace xpuview::server {
namespace {

constexpr Time kPastHour = 3600;
constexpr Time kPastDay = 24 * kPastHour;
constexpr std::string_view kDemoOperator = "operator@example.com";

// What a recorder would tell of the cluster as it is, with one reading of each pod.
Result<ledger::Batch> PresentOf(const state::Cluster& cluster, Time now) {
  ledger::Batch present;
  RETURN_IF_ERROR(view::Chronicler({}).Tell({{cluster}, now}, 1, [&](ledger::Batch batch) {
    present = std::move(batch);
    return Status();
  }));
  return present;
}

// A node that is not ready says since when.
DemoSite SiteOf(const ledger::NodeFact& node, const state::Cluster& cluster, Time now) {
  const std::vector<Fault> signs =
      view::SignsInObjects(*cluster.FindNode(node.name), cluster, now).signs;
  return {node, signs.empty() ? now - 2 * kPastDay : signs[0].First()};
}

Status WriteSites(const std::vector<DemoSite>& sites, std::vector<ledger::GroupFact> groups,
                  Time since, ledger::Ledger& ledger) {
  ledger::Batch sound{.at = since, .groups = std::move(groups)};
  for (const DemoSite& site : sites) {
    for (ledger::NodeFact::Stock& stock : sound.nodes.emplace_back(site.node).stocks) {
      stock.unavailable = 0;
    }
  }
  RETURN_IF_ERROR(ledger.Record(sound));
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (sites[i].node == sound.nodes[i]) continue;
    RETURN_IF_ERROR(ledger.Record({.at = sites[i].troubled_since, .nodes = {sites[i].node}}));
  }
  return {};
}

// Readings that waver just below `usual`, one for every few hours.
void AddReadings(const ledger::UsageFact& usual, Time since, Time until,
                 std::vector<ledger::UsageFact>& readings) {
  constexpr Time kSpan = 5 * kPastHour;
  for (Time from = since; from < until; from += kSpan) {
    ledger::UsageFact& reading = readings.emplace_back(usual);
    reading.at = std::min(from + kSpan, until);
    reading.seconds = reading.at - from;
    const double factor = 0.95 + std::cos(static_cast<double>(readings.size())) / 20;
    if (reading.busy) *reading.busy *= factor;
    for (ledger::UsageFact::OnCard& card : reading.cards) {
      if (card.busy) *card.busy *= factor;
    }
  }
}

std::optional<ledger::UsageFact> UsualUseOf(const PastPod& pod) {
  if (pod.busy == 0) return std::nullopt;
  ledger::UsageFact use{.pod_uid = pod.fact.uid, .busy = pod.busy};
  for (const ledger::HeldCard& held : pod.fact.cards) {
    if (held.card.uuid.empty()) continue;
    // Of the schemes that share, only HAMi measures each container.
    const bool is_shared = held.share < 1 && held.scheme != "hami";
    const auto bytes = static_cast<double>(held.card.memory_bytes.value_or(0));
    use.cards.push_back({held.card.uuid, held.card.index, pod.busy,
                         bytes * pod.memory * (is_shared ? 1 : held.share.value_or(1)), is_shared,
                         is_shared});
  }
  return use;
}

// They are measured while they run, which is far less work than amending pods that have ended.
Status WritePods(const std::vector<PastPod>& past, const ledger::Batch& present, Time since,
                 ledger::Ledger& ledger) {
  const Time now = present.at;
  ledger::Batch running{.at = now};
  ledger::Batch ended{.at = now, .pods = present.pods, .observed = {{since, now}}};
  for (const PastPod& pod : past) {
    ledger::PodFact& fact = running.pods.emplace_back(pod.fact);
    fact.state = ledger::State::kInProgress;
    fact.reason.clear();
    fact.ended.reset();
    if (const auto use = UsualUseOf(pod)) {
      AddReadings(*use, *pod.fact.started, *pod.fact.ended, running.usage);
    }
    ended.pods.push_back(pod.fact);
  }
  for (const ledger::PodFact& pod : present.pods) {
    for (const ledger::UsageFact& use : present.usage) {
      if (use.pod_uid == pod.uid && pod.started) AddReadings(use, *pod.started, now, ended.usage);
    }
  }
  RETURN_IF_ERROR(ledger.Record(running));
  return ledger.Record(ended);
}

// The latest pods that failed with a plain error on whole NVIDIA cards did so under an Xid.
Status WriteFaults(const std::vector<PastPod>& past, const state::Cluster& cluster, Time now,
                   ledger::Ledger& ledger) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kXids = {
      {{"48", "An uncorrectable double bit error (DBE) has been detected on GPU"},
       {"13", "Graphics SM Warp Exception on (GPC 2, TPC 1, SM 0): Out Of Range Address"},
       {"94", "Contained: SM (0x1). RST: No, D-RST: No"},
       {"119", "Timeout after 6s of waiting for RPC response from GPU0 GSP"},
       {"43", "Ch 00000008"},
       {"74", "NVLink: fatal error detected on link 4"}}};
  ledger::FaultNews news;
  std::string_view last_job;
  for (auto each = past.rbegin(); each != past.rend() && news.signs.size() < kXids.size(); ++each) {
    const ledger::PodFact& pod = each->fact;
    const ledger::HeldCard& held = pod.cards.back();
    if (pod.reason != "Error" || pod.ended > now - kPastDay || held.share < 1 ||
        !held.card.uuid.starts_with("GPU-") ||
        std::exchange(last_job, pod.job.owner.uid) == pod.job.owner.uid) {
      continue;
    }
    const auto& [code, details] = kXids[news.signs.size()];
    Fault& fault = news.signs.emplace_back(
        view::SignOfAgent({.source = std::string(fault_source::kKernel),
                           .kind = "xid",
                           .code = std::string(code),
                           .details = std::string(details),
                           .vendor = held.card.vendor,
                           .uuid = held.card.uuid,
                           .first = *pod.ended - 4,
                           .pod = {pod.job.namespace_name, pod.name, pod.uid, "main"}},
                          pod.node, cluster, now));
    view::Locate(fault, pod.node, cluster);
    if (fault.level < FaultLevel::kWarning) continue;
    fault.cleared = *pod.ended + kPastHour / 4;
    fault.cleared_by = kDemoOperator;
  }
  std::reverse(news.signs.begin(), news.signs.end());
  return ledger.RecordFaults(news);
}

Status WriteDeletions(Time now, ledger::Ledger& ledger) {
  struct Entry {
    Time hours_ago;
    std::string_view node;
    std::string_view kind;
    std::string_view name;
    std::int64_t mebibytes;
    std::string_view refusal;
  };
  constexpr auto kEntries = std::to_array<Entry>(
      {{650, "h100-1", deletion::kImage, "registry.example/ml/train:2.1", 8120},
       {649, "h100-2", deletion::kImage, "registry.example/ml/train:2.1", 8120},
       {410, "ascend-1", deletion::kData, "/cache/corpus-v2", 1'310'000},
       {122, "h100-2", deletion::kData, "/cache/street-scenes", 415'000},
       {51, "h100-1", deletion::kData, "/cache/corpus-v3", 1'884'160,
        "it is in use by language/pretrain-0"},
       {20, "l4-1", deletion::kImage, "registry.example/ml/serve:1.9", 5230}});
  for (const Entry& entry : kEntries) {
    const bool is_deleted = entry.refusal.empty();
    DeletedItem item{.name = std::string(entry.name),
                     .id = std::string(entry.name),
                     .outcome = std::string(is_deleted ? deletion::kDeleted : deletion::kRefused),
                     .reason = std::string(entry.refusal),
                     .size_bytes = entry.mebibytes << 20,
                     .at = now - entry.hours_ago * kPastHour};
    if (is_deleted) item.freed_bytes = item.size_bytes;
    if (entry.kind == deletion::kImage) {
      item.id = fmt::format("sha256:de30{:09x}{:051}", entry.mebibytes * 0x13'579b, 0);
      item.tags = {item.name};
    }
    RETURN_IF_ERROR(ledger.RecordDeletions(std::string(entry.node),
                                           {.order = fmt::format("de30{:012x}", entry.hours_ago),
                                            .kind = std::string(entry.kind),
                                            .by = std::string(kDemoOperator),
                                            .items = {std::move(item)},
                                            .is_done = true}));
  }
  return {};
}

}  // namespace

Status WriteDemoHistory(const state::Cluster& demo, Time now, ledger::Ledger& ledger) {
  ASSIGN_OR_RETURN(const bool is_empty, ledger.IsEmpty());
  if (!is_empty) return {};
  const Time since = now - 35 * kPastDay;
  state::Cluster cluster = demo.WithAccounts(nullptr);
  RETURN_IF_ERROR(state::AddDemoUsage(cluster, {.usage = true}));
  ASSIGN_OR_RETURN(const ledger::Batch present, PresentOf(cluster, now));
  std::vector<DemoSite> sites;
  sites.reserve(present.nodes.size());
  for (const ledger::NodeFact& node : present.nodes) sites.push_back(SiteOf(node, cluster, now));
  const std::vector<PastPod> past = MakeUpPods(sites, present.pods, since, now);

  // What happened before a ledger's first batch is old news, of which no webhook tells.
  RETURN_IF_ERROR(ledger.Record({.at = now}));
  RETURN_IF_ERROR(WriteSites(sites, present.groups, since, ledger));
  RETURN_IF_ERROR(WritePods(past, present, since, ledger));
  RETURN_IF_ERROR(WriteFaults(past, cluster, now, ledger));
  return WriteDeletions(now, ledger);
}

void ResumeDemo(Time resumed, ledger::Batch& batch) {
  constexpr Time kLongestStart = 60;
  if (batch.observed && batch.observed->first <= resumed + kLongestStart) {
    batch.observed->first = std::min(batch.observed->first, resumed);
  }
  for (ledger::PodFact& pod : batch.pods) {
    for (std::optional<Time>* time : {&pod.created, &pod.scheduled, &pod.started, &pod.ended}) {
      if (*time) *time = std::max(**time, resumed);
    }
  }
}

}  // namespace xpuview::server
