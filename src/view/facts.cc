#include "view/facts.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "scheme/hardware.h"
#include "scheme/scheme.h"
#include "view/free.h"
#include "view/job.h"
#include "view/pods.h"
#include "view/use.h"
#include "view/waiting.h"

namespace xpuview::view {
namespace {

using ledger::State;

std::optional<State> StateOfProgress(std::string_view word) {
  if (word == progress::kActive) return State::kInProgress;
  if (word == progress::kCompleted) return State::kCompleted;
  if (word == progress::kFailed) return State::kFailed;
  if (word == progress::kTimedOut) return State::kTimedOut;
  return word == progress::kStopped ? std::optional(State::kCancelled) : std::nullopt;
}

// `card` is null for cards that nothing names.
ledger::Hardware HardwareIn(const Pool& pool, const Card* card, const NodeRow& node) {
  ledger::Hardware hardware{.vendor = pool.vendor};
  const std::vector<std::string> models =
      ModelsUnder({.card = card != nullptr ? card->id : ""}, pool);
  if (card != nullptr) {
    hardware = {card->uuid,      card->index,        pool.vendor,         card->model,
                card->raw_model, card->memory_bytes, card->driver_version};
    if (hardware.driver.empty() && card->reading != nullptr) {
      hardware.driver = card->reading->driver_version;
    }
  }
  if (hardware.model.empty() && models.size() == 1) hardware.model = models[0];
  if (!hardware.memory_bytes && !pool.described && models.size() < 2 &&
      (pool.model.empty() || hardware.model == pool.model)) {
    hardware.memory_bytes = pool.memory_bytes;
  }
  if (node.node == nullptr) return hardware;
  if (hardware.raw_model.empty()) {
    hardware.raw_model = scheme::LabelledSpelling(*node.node, hardware.model);
  }
  if (hardware.driver.empty()) {
    hardware.driver = scheme::LabelledDriverVersion(*node.node, pool.vendor);
  }
  return hardware;
}

std::string Digested(const ledger::Hardware& card) {
  return fmt::format("{} {} {} {} {};", card.uuid, card.index.value_or(-1), card.model,
                     card.memory_bytes.value_or(-1), card.driver);
}

}  // namespace

std::string UidOf(const Meta& meta) {
  return meta.uid.empty() ? fmt::format("{}@{}", meta.Key(), meta.created.value_or(0)) : meta.uid;
}

ledger::JobFact FactOfJob(const std::string& namespace_name, const Owner& owner,
                          const Workload* workload) {
  ledger::JobFact job{namespace_name, owner};
  if (workload == nullptr) return job;
  job.confirmed = true;
  job.labels = workload->meta.labels;
  job.created = workload->meta.created;
  job.webhook = workload->meta.annotations.Get(state::kWebhookMark);
  job.state = StateOfProgress(workload->progress);
  if (job.state == State::kTimedOut) job.reason = "DeadlineExceeded";
  return job;
}

std::vector<ledger::JobFact> FactsOfQueued(const state::Cluster& cluster) {
  std::vector<ledger::JobFact> jobs;
  std::vector<Warning> told_by_views;
  for (const Waiter& waiter : Waiters(cluster, told_by_views)) {
    if (!waiter.queued) continue;
    const std::string& home = waiter.workload->meta.namespace_name;
    const Owner owner = JobOf(cluster, waiter);
    if (!CanBeRecorded(waiter, owner)) continue;
    ledger::JobFact job = FactOfJob(home, owner, cluster.FindOwner(home, owner));
    if (job.state && ledger::IsFinal(*job.state)) continue;
    job.state = State::kInQueue;
    job.queue = QueueOf(cluster, *waiter.workload);
    if (!job.created) job.created = waiter.workload->meta.created;
    jobs.push_back(std::move(job));
  }
  return jobs;
}

// A pod that is told to go often exits with an error, or with none, and neither is its own outcome.
State FinalStateOf(const Pod& pod) {
  if (pod.timed_out) return State::kTimedOut;
  if (pod.phase == "Succeeded" && !(pod.deleted && pod.deleted < pod.ended)) {
    return State::kCompleted;
  }
  if (pod.disrupted) return State::kFailed;
  return pod.phase == "Failed" && !(pod.deleted && pod.deleted <= pod.ended) ? State::kFailed
                                                                             : State::kCancelled;
}

std::string ReasonOf(const Pod& pod, State state) {
  if (state == State::kTimedOut) return "DeadlineExceeded";
  if (state != State::kFailed) return {};
  if (pod.disrupted) return pod.evicted ? "Evicted" : "Disrupted";
  return pod.summary->status;
}

ledger::PodFact FactOfPod(const Pod& pod, const state::Cluster& cluster) {
  const Meta& meta = pod.meta;
  const Job job = JobOf(cluster, pod);
  ledger::PodFact fact{
      UidOf(meta), meta.name, meta.labels,
      FactOfJob(meta.namespace_name, job.owner, cluster.FindOwner(meta.namespace_name, job.owner)),
      pod.node_name};
  if (job.owner.Is("", "Pod") && job.owner.name == meta.name) {
    fact.job.owner.uid = fact.uid;
    fact.job.labels = meta.labels;
    fact.job.created = meta.created;
  }
  fact.job.confirmed = job.confirmed;
  fact.job.schedule = job.schedule;
  fact.job.queue = job.queue.name;
  if (const auto own = meta.annotations.Find(state::kWebhookMark)) fact.job.webhook = *own;

  // The phase stays Pending until every container has started, or the kubelet has seen them all.
  const bool waits = pod.phase == "Pending" && !pod.ran;
  fact.state = pod.Finished() ? FinalStateOf(pod) : waits ? State::kInQueue : State::kInProgress;
  fact.reason = ReasonOf(pod, fact.state);
  fact.restarts = pod.summary->restarts;
  fact.created = meta.created;
  fact.ended = pod.ended;
  if (pod.node_name.empty()) return fact;
  // One that was created on its node has no condition until its kubelet has seen it.
  for (const std::optional<Time>& time : {pod.scheduled, pod.started, pod.ran, meta.created}) {
    if (!fact.scheduled) fact.scheduled = time;
  }
  fact.states_scheduled = pod.scheduled.has_value();
  fact.started = pod.ran;
  if (!pod.ran && (pod.phase == "Running" || pod.phase == "Succeeded" ||
                   (pod.phase == "Failed" && pod.initialized && fact.restarts > 0))) {
    fact.started_is_guess = true;
    fact.started = pod.started ? pod.started : fact.scheduled;
  }
  return fact;
}

std::vector<ledger::HeldCard> CardsHeldBy(const Holder& holder, const NodeRow& node) {
  std::vector<ledger::HeldCard> cards;
  const bool is_readable = holder.pod == nullptr || !holder.pod->meta.unreadable;
  for (const Pool& pool : node.pools) {
    std::map<const Card*, std::size_t> places;
    for (const Holding& holding : pool.holdings) {
      if (!holder.Has(holding)) continue;
      const Card* card = holding.card.empty() ? nullptr : pool.FindCard(holding.card);
      const auto [place, is_new] = places.try_emplace(card, cards.size());
      if (is_new) cards.push_back({HardwareIn(pool, card, node), pool.scheme, 0.0});
      Accumulate(cards[place->second].share, is_readable ? holding.share : std::nullopt);
    }
  }
  return cards;
}

bool OnlyMonitors(const Pod& pod, const scheme::ClusterFacts& facts) {
  return !pod.claims.empty() && AcceleratorRequests(pod, facts).empty() &&
         std::all_of(pod.claims.begin(), pod.claims.end(), [&](const PodClaim& named) {
           const ResourceClaim* claim = facts.FindClaim(pod, named);
           return claim != nullptr && !claim->allocations.empty() &&
                  std::all_of(claim->allocations.begin(), claim->allocations.end(),
                              [](const Allocation& one) { return one.admin_access; });
         });
}

const Holder* FindHolder(const NodeRow& node, const Pod& pod) {
  const auto found = std::find_if(node.holders.begin(), node.holders.end(),
                                  [&](const Holder& holder) { return holder.pod == &pod; });
  return found != node.holders.end() ? &*found : nullptr;
}

std::optional<ledger::NodeFact> FactOfNode(const NodeRow& node) {
  if (node.node == nullptr) return std::nullopt;
  const Meta& meta = node.node->meta;
  ledger::NodeFact fact{.name = node.name, .uid = UidOf(meta), .created = meta.created};
  const auto all_pools = [&](const auto& holds) {
    return !node.pools.empty() && std::all_of(node.pools.begin(), node.pools.end(), holds);
  };
  // Kubernetes no longer says how many it has: those that it had are missing.
  const auto is_uncounted = [](const Pool& pool) {
    return !pool.advertised && (!pool.total || pool.total_is_agents);
  };
  if (all_pools(is_uncounted)) return fact;
  if (!node.cards.total) return std::nullopt;
  fact.counts_units = all_pools([](const Pool& pool) { return pool.scheme == scheme::kWhole; });
  for (const Stock& stock : StocksOf(node)) {
    if (!stock.total) return std::nullopt;
    if (*stock.total < 1) continue;
    fact.stocks.push_back({stock.model.vendor, stock.model.name,
                           static_cast<std::int64_t>(*stock.total), stock.unavailable.value_or(0)});
    fact.is_estimate |= stock.is_estimate;
  }
  for (const Pool& pool : node.pools) {
    for (const Card& card : pool.cards) {
      if (!card.uuid.empty()) fact.cards.push_back(HardwareIn(pool, &card, node));
    }
  }
  return fact;
}

std::optional<ledger::UsageFact> FactOfUse(const Holder& holder, const NodeRow& node,
                                           const state::Cluster& cluster) {
  const Use use = UseOf(holder, node, cluster);
  ledger::UsageFact fact{.pod_uid = UidOf(holder.pod->meta), .busy = use.busy.value};
  for (const CardUse& card : use.cards) {
    if (!card.busy.value && !card.memory_used_bytes.value) continue;
    fact.cards.push_back({card.uuid, card.index, card.busy.value, card.memory_used_bytes.value,
                          card.busy.is_shared, card.memory_used_bytes.is_shared});
  }
  return fact.cards.empty() ? std::nullopt : std::optional(std::move(fact));
}

std::size_t DigestOf(const ledger::PodFact& fact, const Pod& pod) {
  const ledger::JobFact& job = fact.job;
  std::string text = fmt::format("{} {} {} {} {} {};", pod.meta.version, job.owner.uid,
                                 job.owner.name, job.confirmed, job.queue, job.webhook);
  for (const ledger::HeldCard& held : fact.cards) {
    text += fmt::format("{}{};", Digested(held.card), held.share.value_or(-1));
  }
  return std::hash<std::string>()(text);
}

std::size_t DigestOf(const ledger::NodeFact& fact) {
  std::string text =
      fmt::format("{} {} {} {};", fact.uid, fact.is_estimate, fact.counts_units, fact.awaits_agent);
  for (const ledger::NodeFact::Stock& stock : fact.stocks) {
    text += fmt::format("{} {} {} {};", stock.vendor, stock.model, stock.total, stock.unavailable);
  }
  for (const ledger::Hardware& card : fact.cards) text += Digested(card);
  return std::hash<std::string>()(text);
}

}  // namespace xpuview::view
