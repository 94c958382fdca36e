// For tests: a ledger with a clock that they set, short ways to make facts, and answers as text.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "base/text.h"
#include "ledger/ledger.h"

namespace xpuview::ledger {

using By = ReportKey::By;

constexpr Time Hours(double hours) { return static_cast<Time>(hours * 3600); }
constexpr Time Days(Time days) { return days * Hours(24); }

// Ends the test with the error's message.
template <typename T>
T Must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

template <typename T>
std::optional<ErrorKind> KindOfError(const Result<T>& result) {
  return result ? std::nullopt : std::optional(result.error().kind);
}

inline Hardware Card(const std::string& uuid, const std::string& model = "A100") {
  return {.uuid = uuid, .vendor = model.empty() ? "" : "nvidia", .model = model};
}
inline HeldCard Unnamed(std::optional<double> share, const std::string& model = "A100") {
  return {Card("", model), "", share};
}
inline HeldCard Named(const std::string& uuid, std::optional<double> share = 1,
                      const std::string& model = "A100") {
  return {Card(uuid, model), "", share};
}

inline JobFact BatchJob(const std::string& name, std::optional<State> state = std::nullopt) {
  return {.namespace_name = "team",
          .owner = {"batch/v1", "Job", name, "uid-" + name},
          .confirmed = true,
          .state = state};
}

// A bare pod in `team` on node `n1`, whose UID is `uid-NAME`.
inline PodFact Running(const std::string& name, Time since,
                       std::vector<HeldCard> cards = {Unnamed(1)}) {
  return {.uid = "uid-" + name,
          .name = name,
          .job = {.namespace_name = "team", .owner = {"v1", "Pod", name, "uid-" + name}},
          .node = "n1",
          .state = State::kInProgress,
          .created = since,
          .scheduled = since,
          .started = since,
          .cards = std::move(cards)};
}
inline PodFact Ended(PodFact pod, Time at, State state = State::kCompleted) {
  pod.state = state;
  pod.ended = at;
  return pod;
}
inline PodFact Holding(PodFact pod, std::vector<HeldCard> cards, Time since) {
  pod.cards = std::move(cards);
  pod.cards_since = since;
  return pod;
}
inline PodFact Of(JobFact job, PodFact pod) {
  pod.job = std::move(job);
  return pod;
}
inline PodFact In(const std::string& namespace_name, PodFact pod) {
  pod.job.namespace_name = namespace_name;
  return pod;
}
inline StringMap Label(std::string_view key, std::string_view value) {
  return StringMap({StringMap::Entry(key, value)});
}

// Node `n1`, made at time 0.
inline NodeFact NodeWith(std::int64_t total, const std::vector<std::string>& uuids = {}) {
  NodeFact node{"n1", "uid-n1", 0, {{"nvidia", "A100", total}}};
  for (const std::string& uuid : uuids) node.cards.push_back(Card(uuid));
  return node;
}

inline Sight Only(const std::string& visible) {
  return [visible](std::string_view name) { return name == visible; };
}

inline std::string Text(std::optional<double> number) {
  return number ? fmt::format("{:.10g}", *number) : "?";
}
inline std::string TextOfTime(std::optional<std::int64_t> time) {
  return time ? std::to_string(*time) : "?";
}
template <typename T, typename Describe>
std::string Each(const std::vector<T>& items, Describe describe) {
  std::vector<std::string> parts;
  parts.reserve(items.size());
  for (const T& item : items) parts.push_back(describe(item));
  return Join(parts, ", ");
}
// Such as `1 A100 GPU-a, 2 A100`.
inline std::string Text(const std::vector<UsedCard>& cards) {
  return Each(cards, [](const UsedCard& held) {
    return std::string(Trim(Text(held.share) + ' ' + held.card.model + ' ' + held.card.uuid));
  });
}
// Such as `FAILED OOMKilled (estimated)`.
inline std::string Outcome(const JobStatus& job) {
  return fmt::format("{}{}{}{}", NameOf(job.state), job.reason.empty() ? "" : " ", job.reason,
                     job.is_estimate ? " (estimated)" : "");
}
// Such as `team/n1 2`: the values and the card-hours.
inline std::string Text(const Report& report) {
  return Each(report.rows, [](const ReportRow& row) {
    return Join(row.values, "/") + ' ' + Text(row.card_hours);
  });
}
inline std::string Text(const Capacity& hours) {
  return fmt::format("{} = {} held + {} unheld + {} unavailable + {} unobserved",
                     Text(hours.capacity), Text(hours.held), Text(hours.unheld),
                     Text(hours.unavailable), Text(hours.unobserved));
}
// Such as `GPU-a present 0-100, 7 present 0-`.
inline std::string Text(const std::vector<CardSpan>& spans) {
  return Each(spans, [](const CardSpan& span) {
    constexpr const char* kNames[] = {"present", "missing", "retired", "gone"};
    return fmt::format("{} {} {}-{}",
                       span.card.uuid.empty() ? std::to_string(span.count) : span.card.uuid,
                       kNames[static_cast<int>(span.presence)], span.since,
                       span.until ? std::to_string(*span.until) : "");
  });
}

// A folder that lasts as long as the object.
class ScratchFolder {
 public:
  ScratchFolder() {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }
  std::string operator/(const std::string& name) const { return path_ + '/' + name; }

 private:
  std::string path_ = testing::TempDir() + "ledger-XXXXXX";
};

// On PostgreSQL if $XPUVIEW_TEST_POSTGRES has the URL of one.
class TestLedger {
 public:
  TestLedger() {
    static int count = 0;
    if (const char* url = std::getenv("XPUVIEW_TEST_POSTGRES")) {
      options.path = fmt::format("{}?schema=test_{}_{}", url, getpid(), ++count);
    }
    options.clock = [this] { return now; };
    options.webhook_body = [](const JobStatus& job, bool model_only) {
      return fmt::format("{} {}{}", job.owner.name, NameOf(job.state), model_only ? " model" : "");
    };
  }
  TestLedger(const TestLedger&) = delete;

  // Opens it on first use, with `options` as they are then.
  Ledger& ledger() {
    if (!ledger_) ledger_ = Must(Ledger::Open(options));
    return *ledger_;
  }
  void Close() { ledger_.reset(); }

  // Moves the clock on to the batch's time.
  void Tell(const Batch& batch) {
    now = std::max(now, batch.at);
    Must(ledger().Record(batch));
  }
  void Tell(Time at, const PodFact& pod) { Tell({.at = at, .pods = {pod}}); }
  void Tell(Time at, const JobFact& job) { Tell({.at = at, .jobs = {job}}); }
  void Tell(Time at, const NodeFact& node) { Tell({.at = at, .nodes = {node}}); }
  void Observe(Time since, Time until) { Tell({.at = until, .observed = {{since, until}}}); }
  void PruneAll() {
    while (Must(ledger().Prune())) continue;
  }

  // The IDs of what is found.
  std::string Found(std::string_view id, std::string_view namespace_name = "",
                    const Sight& sight = {}) {
    return Each(Must(ledger().Find(id, namespace_name, sight)),
                [](const JobStatus& job) { return job.id; });
  }
  JobStatus Get(std::string_view id, std::string_view namespace_name = "") {
    std::vector<JobStatus> found = Must(ledger().Find(id, namespace_name, {}));
    if (found.size() != 1) throw std::runtime_error(fmt::format("{} are {}", found.size(), id));
    return std::move(found[0]);
  }
  std::string CardsOf(std::string_view id) { return Text(Get(id).attempts.at(0).cards); }

  // Up to now, unless the question has an end.
  Report Ask(ReportQuestion question = {}) {
    if (question.until == 0) question.until = kLatestTime;
    return Must(ledger().MakeReport(question));
  }
  std::string Due() {
    return Each(Must(ledger().DueDeliveries(100)), [](const Delivery& delivery) {
      return fmt::format("{} {} {}", delivery.url, delivery.event, delivery.body);
    });
  }

  Time now = 0;
  LedgerOptions options;

 private:
  std::unique_ptr<Ledger> ledger_;
};

class LedgerTest : public testing::Test, public TestLedger {};

}  // namespace xpuview::ledger
