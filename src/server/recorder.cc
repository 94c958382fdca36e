#include "server/recorder.h"

#include <algorithm>
#include <future>

#include "base/log.h"
#include "base/text.h"
#include "command/status.h"
#include "server/demo_history.h"
#include "state/host_usage.h"
#include "webhook/sender.h"

namespace xpuview::server {
namespace {

// That wait while the ledger cannot be written. Past this, it learns only how things ended up.
constexpr std::size_t kMostChanges = 50'000;
constexpr std::size_t kLargeBatch = 500;
using ledger::kUsualLag;

std::function<bool(const ledger::JobFact&)> WebhookTest(const settings::WebhookSettings& settings) {
  return [&settings, last = std::string()](const ledger::JobFact& job) mutable {
    if (webhook::IsAllowed(job.webhook, settings)) return true;
    const std::string name = job.namespace_name + '/' + job.owner.name;
    if (std::exchange(last, name) != name) {
      Log(Level::kWarning, "a job's webhook is not in webhooks.allow, and is not called",
          {{"job", name}});
    }
    return false;
  };
}

void LogLoss() {
  Log(Level::kError,
      "too many changes waited for the ledger, so pods that came and went meanwhile are lost");
}

Warning Unwritten(Time since, std::string_view cause) {
  return {"unavailable", std::string(command::kLedgerSource), "",
          fmt::format("the ledger has not been written since {}: {}", FormatTime(since), cause)};
}

}  // namespace

Recorder::Recorder(state::Live& live, ledger::Ledger& ledger, const ledger::OpenItems& open,
                   const Leadership& leadership, const Mirror* mirror,
                   const settings::Settings& settings, std::function<void()> on_write)
    : live_(live),
      ledger_(ledger),
      leadership_(leadership),
      mirror_(mirror),
      settings_(settings),
      on_write_(std::move(on_write)),
      subscription_(live.Subscribe(kMostChanges)),
      term_(leadership.term()),
      backlog_(kMostChanges) {
  if (mirror == nullptr) Begin(open);
  thread_ = std::thread([this] { Run(); });
}

Recorder::~Recorder() {
  stop_.Request();
  thread_.join();
}

void Recorder::Run() {
  constexpr Milliseconds kTick = 200;
  // For a database that has just come back: a new term, and TakeOver's wait.
  constexpr Milliseconds kLastChance = 5000;
  ShowMissing();
  while (!stop_.requested()) {
    if (Step(kTick)) PruneIfDue();
  }
  const Milliseconds deadline = Uptime() + kLastChance;
  for (Milliseconds wait = 0; !Step(wait); wait = kTick) {
    if (term_ == 0 || !backlog_.HasAnySince(ToldUntil())) break;
    if (Uptime() < deadline) continue;
    Log(Level::kError,
        "stopping with ends of pods that the ledger lacks, unless a replica has them");
    break;
  }
  if (!chronicler_) return;
  static_cast<void>(
      chronicler_->Flush([this](const ledger::Batch& batch) { return Write(batch); }));
}

bool Recorder::Step(Milliseconds wait) {
  std::optional<view::Chronicler::News> news = subscription_->Await(wait);
  if (!news || follows_other_cluster_) return false;
  if (mirror_ != nullptr) backlog_.Note(*news);
  if (const std::int64_t term = leadership_.term(); std::exchange(term_, term) != term) {
    chronicler_.reset();
  }
  if (term_ != 0 && !chronicler_) TakeOver(*news);
  if (!chronicler_) {
    Follow(*news);
  } else if (!Tell(std::move(*news))) {
    chronicler_.reset();
  }
  return chronicler_ != nullptr;
}

void Recorder::Begin(const ledger::OpenItems& open) {
  chronicler_ = std::make_unique<view::Chronicler>(open, WebhookTest(settings_.webhooks));
  demo_resumed_ = live_.is_demo() ? open.observed_until : std::nullopt;
}

// A watch that is behind the last leader's would take that one's newest pods for vanished.
void Recorder::TakeOver(view::Chronicler::News& news) {
  constexpr Time kUsualLead = 2;
  const std::optional<Time> since = backlog_.whole_since();
  if (!since) return;
  const Result<ledger::OpenItems> open = ledger_.StillOpen();
  if (!open) return;
  if (live_.is_watched()) {
    // A clock that is well behind the last leader's is not waited for.
    const Time lead = news.at - open->observed_until.value_or(0);
    if (since <= open->observed_until && std::abs(lead) <= kUsualLead) return;
  }
  Begin(*open);
  if (!live_.is_watched()) return;
  if (backlog_.lost_until() > open->observed_until) LogLoss();
  backlog_.ReplayIn(news, open->observed_until);
  if (!news.changes.empty()) {
    Log(Level::kInfo, "replaying changes that the ledger may lack",
        {{"changes", std::to_string(news.changes.size())}});
  }
  news.overflowed = false;
  chronicler_->AssumeWatched(*since, news);
}

void Recorder::Follow(const view::Chronicler::News& news) {
  const state::Cluster& cluster = news.cluster;
  constexpr Milliseconds kInterval = 500;
  if (Uptime() < next_look_) return;
  const Result<std::optional<Time>> observed = ledger_.LastObserved();
  const std::optional<std::string> cause =
      observed ? leadership_.Trouble() : observed.error().message;
  if (observed) ShowMissing();
  next_look_ = Uptime() + kInterval;
  NoteProgress(cluster.provenance(), observed.value_or(ToldUntil()));
  {
    const std::lock_guard lock(mutex_);
    groups_.emplace(state::Cluster({}, {})).TakeGroupsOf(cluster);
    trouble_.reset();
    if (cause) {
      trouble_ = Unwritten(told_until_.value_or(Now()), *cause);
    } else if (live_.is_watched() && news.is_current && told_until_ < news.at - kUsualLag) {
      trouble_ = Unwritten(
          told_until_.value_or(Now()),
          "the replica that leads is not recording, and may know of faults that this one lacks");
    }
  }
  if (has_caught_up_ || term_ != 0 || cause || !*observed) return;
  const Kinship::Verdict verdict = kinship_.Judge(news, **observed, ledger_);
  follows_other_cluster_ = verdict == Kinship::Verdict::kOtherCluster;
  if (verdict == Kinship::Verdict::kNoObjection && mirror_->HasCaughtUp()) {
    has_caught_up_ = true;
    Log(Level::kInfo, "ready");
  }
}

void Recorder::NoteProgress(const Provenance& provenance, std::optional<Time> told_until) {
  if (told_until) backlog_.Confirm(*told_until);
  const std::lock_guard lock(mutex_);
  told_until_ = told_until;
  of_cluster_ = {};
  of_cluster_.NoteGapsOf(provenance);
}

Status Recorder::Tell(view::Chronicler::News news) {
  const Provenance provenance = news.cluster.provenance();
  // Kubernetes knows of no hold, so for a report a withheld card was there to be used.
  news.cluster.SetFaults(nullptr);
  // Saved objects are of one moment, however long they are served.
  if (!live_.is_watched() && !live_.is_demo()) news.at = std::min(provenance.as_of, news.at);
  if (news.overflowed) LogLoss();
  const Time usage_interval = settings_.server.usage_interval;
  Time measured = 0;
  {
    const std::lock_guard lock(mutex_);
    groups_.emplace(state::Cluster({}, {})).TakeGroupsOf(news.cluster);
    news.cluster.TakeUsageOf(usage_);
    const bool agents_are_due = news.at - measured_at_ >= usage_interval &&
                                std::ranges::any_of(news.cluster.hosts(), [](const auto& host) {
                                  return !host->cards.empty();
                                });
    if ((has_new_usage_ || agents_are_due) && news.at > measured_at_) {
      has_new_usage_ = false;
      // A reading does not speak for a long silence before it.
      const Time since_last = news.at - std::exchange(measured_at_, news.at);
      measured = since_last <= 2 * usage_interval ? since_last : usage_interval;
    }
  }
  if (measured > 0) state::AddHostUsage(news.cluster, {}, /*takes_stale=*/false);
  // A large batch is written while the next is drawn up.
  std::future<Status> writing;
  const auto await = [&] { return writing.valid() ? writing.get() : Status(); };
  const auto write = [&](ledger::Batch batch) -> Status {
    if (demo_resumed_) ResumeDemo(*demo_resumed_, batch);
    RETURN_IF_ERROR(await());
    if (batch.pods.size() + batch.usage.size() < kLargeBatch) return Write(batch);
    writing = std::async(std::launch::async, &Recorder::Write, this, std::move(batch));
    return {};
  };
  RETURN_IF_ERROR(chronicler_->Tell(news, measured, write));
  RETURN_IF_ERROR(await());
  NoteProgress(provenance, chronicler_->told_until());
  if (!has_caught_up_.exchange(true)) Log(Level::kInfo, "ready");
  return {};
}

// Fails when we are stopping, or have been deposed. A replica also gives up after a while, and
// then keeps a backlog as its followers do: that has only the changes that matter, so it lasts
// longer.
Status Recorder::Write(const ledger::Batch& batch) {
  constexpr Milliseconds kRetryInterval = 1000;
  constexpr Milliseconds kPatienceOfReplica = 10'000;
  const Milliseconds start = Uptime();
  while (true) {
    Status status = ledger_.Record(batch);
    {
      const std::lock_guard lock(mutex_);
      if (status && trouble_) {
        Log(Level::kInfo, "the ledger is being written again");
        trouble_.reset();
      } else if (!status && !trouble_) {
        Log(Level::kError, "cannot write the ledger, and will keep trying",
            {{"detail", status.error().message}});
        trouble_ = Unwritten(Now(), status.error().message);
      }
    }
    if (status) break;
    has_caught_up_ = true;
    if (mirror_ != nullptr && Uptime() - start > kPatienceOfReplica) return status;
    if (!stop_.Sleep(kRetryInterval) || leadership_.term() != term_) return status;
  }
  if (!batch.nodes.empty() || !batch.gone_nodes.empty() || !batch.vanished_nodes.empty()) {
    ShowMissing();
  }
  if (!batch.pods.empty() || !batch.jobs.empty() || !batch.vanished_pods.empty()) on_write_();
  return {};
}

void Recorder::PruneIfDue() {
  constexpr Milliseconds kInterval = 60'000;
  if (Uptime() < next_prune_) return;
  const Result<bool> has_more = ledger_.Prune();
  if (!has_more) {
    Log(Level::kWarning, "cannot prune the ledger", {{"detail", has_more.error().message}});
  }
  if (!has_more.value_or(false)) next_prune_ = Uptime() + kInterval;
}

void Recorder::NoteUsage(const state::Cluster& polled) {
  const std::lock_guard lock(mutex_);
  usage_.TakeUsageOf(polled);
  has_new_usage_ = true;
}

void Recorder::ShowMissing() {
  const std::lock_guard lock(missing_mutex_);
  const Result<std::vector<ledger::CardSpan>> spans = ledger_.MissingCards();
  if (!spans) {
    return Log(Level::kError, "cannot read the missing cards", {{"detail", spans.error().message}});
  }
  state::MissingByNode missing;
  for (const ledger::CardSpan& span : *spans) {
    const ledger::Hardware& card = span.card;
    missing[span.node].push_back(
        {card.vendor, card.model, card.uuid, card.index, span.count, span.since});
  }
  live_.SetMissing(std::move(missing));
}

std::optional<Warning> Recorder::Trouble() const {
  const std::lock_guard lock(mutex_);
  return trouble_;
}

std::optional<Error> Recorder::failure() const {
  if (!follows_other_cluster_) return std::nullopt;
  return Fail(
             "another server records a cluster named '{}' in this ledger, and this cluster has "
             "none of its nodes. Give each cluster a --cluster-name of its own",
             Excerpt(ledger_.cluster()))
      .value();
}

std::optional<Time> Recorder::ToldUntil() const {
  const std::lock_guard lock(mutex_);
  return told_until_;
}

command::History Recorder::HistoryNow() const {
  const Time now = Now();
  const std::lock_guard lock(mutex_);
  command::History history = of_cluster_;
  history.ledger = &ledger_;
  // The last moments are not on record yet, and would count as unobserved.
  history.as_of = told_until_ >= now - kUsualLag ? std::min(*told_until_, now) : now;
  if (told_until_ < now - kUsualLag) history.stale_since = told_until_;
  history.present = groups_;
  if (trouble_) history.warnings.push_back(*trouble_);
  if (!has_caught_up_) {
    history.warnings.push_back({"unavailable", std::string(command::kLedgerSource), "",
                                "the server has not recorded the cluster's present state yet"});
  }
  return history;
}

}  // namespace xpuview::server
