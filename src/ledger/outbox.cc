#include "ledger/outbox.h"

#include <map>

#include "ledger/digest.h"

namespace xpuview::ledger {
namespace {

std::string MessageId(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text += fmt::format("{}:{}", part.size(), part);
  return "msg_" + HexDigestOf(text);
}

bool IsOldNews(const Writing& writing, Time at) {
  return at < writing.progress.first_observed || at < writing.now - kDay;
}

void Enqueue(Writing& writing, std::string_view subject, const Delivery& delivery) {
  writing.db.Run(
      "INSERT INTO outbox (id, cluster, message, subject, url, event, is_own, created, due, "
      "tries, body) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8, 0, $9) "
      "ON CONFLICT (message) DO NOTHING",
      writing.NewId(), writing.cluster, delivery.id, subject, delivery.url, delivery.event,
      delivery.is_own, writing.now, delivery.body);
}

}  // namespace

void Announce(Writing& writing, const Event& event, FunctionRef<JobStatus()> status) {
  const LedgerOptions& options = writing.options;
  if (!options.webhook_body || IsOldNews(writing, event.at)) return;
  const std::string_view name = event.is_end ? "job.ended" : "job.started";
  std::optional<JobStatus> known;
  const auto queue = [&](std::string_view url, bool model_only, bool is_own) {
    if (!known) known = status();
    // The IDs in `subject` start again in a new file, which its first observation tells apart.
    const std::string message = MessageId(
        {options.cluster, event.subject, known->owner.uid,
         std::to_string(writing.progress.first_observed.value_or(0)), name, event.run, url});
    Enqueue(writing, event.subject,
            {message, std::string(url), std::string(name), options.webhook_body(*known, model_only),
             is_own});
  };
  for (const Subscriber& subscriber : options.subscribers) {
    if ((event.is_end ? subscriber.of_end : subscriber.of_start) &&
        (!event.is_request || subscriber.of_requests) &&
        Admits(subscriber.namespaces, event.namespace_name)) {
      queue(subscriber.url, subscriber.model_only, /*is_own=*/false);
    }
  }
  if (!event.own_url.empty()) {
    queue(event.own_url, options.own_webhooks_model_only, /*is_own=*/true);
  }
}

void AnnounceFault(Writing& writing, const Fault& fault, std::optional<FaultLevel> before,
                   FunctionRef<std::string(const Subscriber&)> body) {
  if (!fault.IsOpen(writing.now) && IsOldNews(writing, fault.Last())) return;
  const std::string subject = fmt::format("fault {}", fault.id);
  for (const Subscriber& subscriber : writing.options.subscribers) {
    if (!subscriber.of_faults || fault.level < subscriber.of_faults ||
        before >= subscriber.of_faults) {
      continue;
    }
    const std::string message = MessageId({writing.options.cluster, subject, fault.node,
                                           std::to_string(writing.now), subscriber.url});
    Enqueue(writing, subject, {message, subscriber.url, "fault.opened", body(subscriber)});
  }
}

void AnnounceViolation(Writing& writing, Id id, FunctionRef<std::string(const Subscriber&)> body) {
  const std::string subject = fmt::format("violation {}", id);
  for (const Subscriber& subscriber : writing.options.subscribers) {
    const std::string text = subscriber.of_violations ? body(subscriber) : "";
    if (text.empty()) continue;
    const std::string message =
        MessageId({writing.options.cluster, subject, std::to_string(writing.now), subscriber.url});
    Enqueue(writing, subject, {message, subscriber.url, "violation.opened", text});
  }
}

void RenameSubject(const Scope& scope, std::string_view from, std::string_view to) {
  scope.db.Run("UPDATE outbox SET subject = $2 WHERE subject = $1", from, to);
}

std::vector<Delivery> FindDue(const Scope& scope, std::size_t most_each) {
  std::map<Id, Delivery> due;
  const auto next_url = [&](std::string& url) {
    return scope.db
        .Query("SELECT url FROM outbox WHERE cluster = $1 AND url > $2 ORDER BY url LIMIT 1",
               scope.cluster, url)
        .Next(url);
  };
  for (std::string url; next_url(url);) {
    sql::Rows rows = scope.db.Query(
        "SELECT id, message, event, body, is_own, created, tries FROM outbox AS later "
        "WHERE cluster = $1 AND url = $2 AND due <= $3 AND NOT EXISTS (SELECT 1 FROM outbox "
        "WHERE subject = later.subject AND url = later.url AND id < later.id) ORDER BY id",
        scope.cluster, url, scope.now);
    Id id = 0;
    Delivery delivery{.url = url};
    for (std::size_t taken = 0;
         taken < most_each && rows.Next(id, delivery.id, delivery.event, delivery.body,
                                        delivery.is_own, delivery.created, delivery.tries);
         ++taken) {
      due[id] = delivery;
    }
  }
  std::vector<Delivery> in_order;
  in_order.reserve(due.size());
  for (auto& [id, delivery] : due) in_order.push_back(std::move(delivery));
  return in_order;
}

void SettleDelivery(const Scope& scope, const Ledger::Outcome& outcome) {
  if (!outcome.retry_at) return scope.db.Run("DELETE FROM outbox WHERE message = $1", outcome.id);
  scope.db.Run("UPDATE outbox SET due = $2, tries = tries + 1 WHERE message = $1", outcome.id,
               *outcome.retry_at);
}

OutboxState StateOfOutbox(const Scope& scope) {
  OutboxState state;
  scope.db.Query("SELECT COUNT(*), MIN(created) FROM outbox WHERE cluster = $1", scope.cluster)
      .Next(state.waiting, state.oldest);
  return state;
}

}  // namespace xpuview::ledger
