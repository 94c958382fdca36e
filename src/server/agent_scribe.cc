#include "server/agent_scribe.h"

#include <algorithm>
#include <set>

#include "base/log.h"
#include "server/services.h"
#include "view/assignments.h"

namespace xpuview::server {
namespace {

constexpr Time kLongestWaitForNames = 60;

// An agent that has just started sends what it had kept before its driver has answered.
bool MayYetBeNamed(const ledger::AssignmentFact& fact, const state::Cluster& cluster) {
  const Host* host = cluster.HostOf(fact.node);
  return host != nullptr && host->IsCutOffFromCards() &&
         std::ranges::any_of(fact.cards, [](const auto& held) { return held.card.uuid.empty(); });
}

}  // namespace

AgentScribe::AgentScribe(Services& services) : services_(services), thread_([this] { Run(); }) {}

AgentScribe::~AgentScribe() {
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
    added_.notify_all();
  }
  thread_.join();
}

void AgentScribe::Add(AgentEvents events) {
  const std::int64_t last = events.events.back().sequence;
  const std::lock_guard lock(mutex_);
  arrived_.push_back({std::move(events), last, Now()});
  added_.notify_all();
}

void AgentScribe::Run() {
  // So that a busy fleet's events share a commit.
  constexpr Milliseconds kShortestGap = 50;
  constexpr std::chrono::milliseconds kRetryInterval{500};
  bool has_trouble = false;
  std::int64_t term = services_.leadership->term();
  while (services_.stop.Sleep(has_trouble ? kRetryInterval.count() : kShortestGap)) {
    {
      std::unique_lock lock(mutex_);
      added_.wait_for(lock, kRetryInterval, [&] { return is_ending_ || !arrived_.empty(); });
      if (is_ending_) return;
      tasks_.splice(tasks_.end(), arrived_);
    }
    if (const std::int64_t was = std::exchange(term, services_.leadership->term());
        was != 0 && was != term) {
      tasks_.clear();
      services_.agents->Abandon();
    }
    if (tasks_.empty() || !services_.recorder->HasCaughtUp()) continue;
    // First, so that a fault finds the job that was on its card.
    Status status = RecordAssignments();
    // Each is tried whatever has failed, since a fault holds its card even while it is unwritten.
    for (Task& task : tasks_) {
      for (Status part : {RecordFaults(task), RecordDeletions(task)}) {
        if (!part) status = std::move(part);
      }
    }
    if (!status && !has_trouble) {
      Log(Level::kError, "cannot record what agents report, and will keep trying",
          {{"detail", status.error().message}});
    }
    has_trouble = !status;
    AcknowledgeFinished();
  }
}

Status AgentScribe::RecordFaults(Task& task) {
  std::vector<FaultSign> signs;
  for (const wire::Event& event : task.events) {
    if (event.fault) signs.push_back(*event.fault);
  }
  RETURN_IF_ERROR(services_.faults->Record(task.node, signs));
  for (wire::Event& event : task.events) event.fault.reset();
  return {};
}

Status AgentScribe::RecordDeletions(Task& task) {
  for (wire::Event& event : task.events) {
    if (event.deletion && !event.deletion->dry_run) {
      RETURN_IF_ERROR(services_.ledger->RecordDeletions(task.node, *event.deletion));
    }
    event.deletion.reset();
  }
  return {};
}

// A pod that the ledger lacks may be on its way. One that still runs is named by its node's state
// when it arrives. One that has ended is tried until the ledger has all that was seen by then.
Status AgentScribe::RecordAssignments() {
  ASSIGN_OR_RETURN(const state::Cluster cluster, services_.live->Current({}));
  const std::optional<Time> told_until = services_.recorder->ToldUntil();
  std::vector<ledger::AssignmentFact> facts;
  std::vector<std::optional<Assignment>*> origins;
  for (Task& task : tasks_) {
    for (wire::Event& event : task.events) {
      if (!event.assignment) continue;
      auto fact = view::FactOfAssignment(*event.assignment, task.node, cluster);
      if (!fact) {
        event.assignment.reset();
        continue;
      }
      if (Now() - task.received < kLongestWaitForNames && MayYetBeNamed(*fact, cluster)) continue;
      fact->may_be_unseen = services_.live->is_watched() && told_until > task.received;
      facts.push_back(std::move(*fact));
      origins.push_back(&event.assignment);
    }
  }
  if (facts.empty()) return {};
  ASSIGN_OR_RETURN(const std::vector<bool> found, services_.ledger->RecordAssignments(facts));
  for (std::size_t i = 0; i < facts.size(); ++i) {
    if (found[i] || !facts[i].until || facts[i].may_be_unseen || !services_.live->is_watched()) {
      origins[i]->reset();
    }
  }
  services_.sender->Wake();
  return {};
}

void AgentScribe::AcknowledgeFinished() {
  std::set<std::string> waiting;
  std::erase_if(tasks_, [&](Task& task) {
    std::erase_if(task.events, [](const wire::Event& event) {
      return !event.assignment && !event.fault && !event.deletion;
    });
    if (waiting.contains(task.node)) return false;
    services_.agents->Acknowledge(
        task.node, task.stream, task.events.empty() ? task.last : task.events.front().sequence - 1);
    if (!task.events.empty()) waiting.insert(task.node);
    return task.events.empty();
  });
}

}  // namespace xpuview::server
