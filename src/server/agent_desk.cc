#include "server/agent_desk.h"

#include <algorithm>

#include "base/log.h"

namespace xpuview::server {

void AgentDesk::Answer(Line& line, std::vector<std::string> lacks) {
  if (!line.held) return;
  wire::Reply reply{wire::kVersion, line.is_draining ? 0 : line.acknowledged, std::move(lacks)};
  for (Errand* errand : line.errands) {
    if (errand->is_taken || errand->run != line.run) continue;
    errand->outcome.was_handed = true;
    reply.orders.push_back(*errand->order);
  }
  std::exchange(line.held, nullptr)->Reply(200, kJsonType, wire::EncodeReply(reply));
}

void AgentDesk::TakeEvents(Line& line, wire::Report& report) {
  // An agent sends only the oldest that it has, so a sound one stays far below this.
  constexpr std::size_t kMostUnrecorded = 20'000;
  line.is_draining = line.stream != report.stream && !line.unrecorded.empty();
  if (line.is_draining) return;
  if (std::exchange(line.stream, report.stream) != report.stream) line.acknowledged = 0;
  const std::int64_t received =
      line.unrecorded.empty() ? line.acknowledged : line.unrecorded.back();
  std::erase_if(report.events,
                [&](const wire::Event& event) { return event.sequence <= received; });
  if (report.events.empty() || line.unrecorded.size() > kMostUnrecorded) return;
  for (const wire::Event& event : report.events) {
    line.unrecorded.push_back(event.sequence);
    for (Errand* errand : line.errands) {
      if (!event.deletion || event.deletion->order != errand->order->id) continue;
      DeletionResult& result = errand->outcome.result;
      const DeletionResult& part = *event.deletion;
      result.items.insert(result.items.end(), part.items.begin(), part.items.end());
      result.is_done = part.is_done;
      result.error = part.error;
      errand->is_taken = true;
      progressed_.notify_all();
    }
  }
  record_({report.node, report.stream, std::move(report.events)});
}

Status AgentDesk::Receive(std::shared_ptr<Call> call, wire::Report report) {
  const Milliseconds now = Uptime();
  const std::lock_guard lock(mutex_);
  Line& line = lines_[report.node];
  const bool is_new_run = report.run != line.run;
  if (report.run == line.replaced_run && now - line.heard < settings_.stale_after * 1000) {
    return FailAs(ErrorKind::kAmbiguous,
                  "another agent now reports for node {}; run only one there", report.node);
  }
  if (!is_new_run && report.number <= line.number) {
    return FailAs(ErrorKind::kAmbiguous, "a later report of this run has come already");
  }
  if (const std::shared_ptr<Call> earlier = std::exchange(line.held, std::move(call))) {
    earlier->Reply(200, kJsonType, wire::EncodeReply({wire::kVersion}));
  }
  if (is_new_run) line.replaced_run = std::exchange(line.run, report.run);
  line.number = report.number;
  line.heard = now;
  std::vector<std::string> lacks = fleet_.Take(report, is_new_run);
  const std::int64_t oldest = report.events.empty() ? 0 : report.events.front().sequence;
  TakeEvents(line, report);
  bool has_order = false;
  for (Errand* errand : line.errands) {
    errand->is_taken |=
        std::count(report.orders.begin(), report.orders.end(), errand->order->id) > 0;
    has_order |= !errand->is_taken && errand->run == line.run;
  }
  // A healthy agent is never silent for long enough to be stale.
  line.held_until = now + std::min(report.wait * 1000, settings_.stale_after * 500);
  const bool has_missed_ack = oldest > 0 && oldest <= line.acknowledged && !line.is_draining;
  if (report.wait == 0 || !lacks.empty() || has_order || has_missed_ack || is_closed_) {
    Answer(line, std::move(lacks));
  }
  return {};
}

void AgentDesk::Acknowledge(const std::string& node, const std::string& stream,
                            std::int64_t sequence) {
  const std::lock_guard lock(mutex_);
  const auto found = lines_.find(node);
  if (found == lines_.end() || found->second.stream != stream) return;
  Line& line = found->second;
  if (std::erase_if(line.unrecorded, [&](std::int64_t one) { return one <= sequence; }) == 0) {
    return;
  }
  line.unrecorded.shrink_to_fit();
  line.acknowledged = sequence;
  Answer(line);
}

void AgentDesk::Tick() {
  const Milliseconds now = Uptime();
  const std::lock_guard lock(mutex_);
  for (auto& [node, line] : lines_) {
    if (now >= line.held_until) Answer(line);
  }
}

void AgentDesk::Keep(FunctionRef<bool(const std::string& node)> exists) {
  const std::lock_guard lock(mutex_);
  for (const auto hosts = fleet_.Current(); const std::shared_ptr<const Host>& host : *hosts) {
    if (exists(host->node)) continue;
    const auto line = lines_.find(host->node);
    if (line != lines_.end() && (line->second.held || !line->second.errands.empty())) continue;
    lines_.erase(host->node);
    fleet_.Forget(host->node);
  }
}

void AgentDesk::Abandon() {
  const std::lock_guard lock(mutex_);
  for (auto& [node, line] : lines_) {
    Answer(line);
    line = {.errands = std::move(line.errands)};
  }
  progressed_.notify_all();
}

void AgentDesk::Close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  for (auto& entry : lines_) Answer(entry.second);
  progressed_.notify_all();
}

AgentDesk::Outcome AgentDesk::Carry(const std::string& node, const DeletionOrder& order,
                                    FunctionRef<bool()> is_wanted) {
  constexpr Milliseconds kToTake = 15'000;
  constexpr Milliseconds kToFinish = 240'000;
  constexpr std::chrono::milliseconds kStep{200};
  const Milliseconds start = Uptime();
  std::unique_lock lock(mutex_);
  const auto found = lines_.find(node);
  Errand errand{&order,
                found != lines_.end() ? found->second.run : "",
                {{order.id, order.kind, order.by, order.dry_run}}};
  if (found == lines_.end()) return errand.outcome;
  Line& line = found->second;
  line.errands.push_back(&errand);
  if (line.held && line.held->exchange().IsOpen()) Answer(line);
  while (!errand.outcome.result.is_done && !is_closed_ && line.run == errand.run && is_wanted() &&
         Uptime() - start < (errand.is_taken ? kToFinish : kToTake) &&
         Uptime() - line.heard < settings_.stale_after * 1000) {
    progressed_.wait_for(lock, kStep);
  }
  line.errands.remove(&errand);
  return std::move(errand.outcome);
}

}  // namespace xpuview::server
