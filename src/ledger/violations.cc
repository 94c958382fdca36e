#include "ledger/violations.h"

#include "ledger/outbox.h"

namespace xpuview::ledger {

void RecordViolationNews(Writing& writing, const ViolationNews& news) {
  for (const std::string& subject : news.ended) {
    writing.db.Run(
        "UPDATE violations SET until = $4 WHERE cluster = $1 AND until = $2 AND subject = $3",
        writing.cluster, kOpen, subject, writing.now);
  }
  for (std::size_t i = 0; i < news.opened.size(); ++i) {
    const ViolationFact& fact = news.opened[i];
    if (writing.db.Number(
            "SELECT id FROM violations WHERE cluster = $1 AND until = $2 AND subject = $3",
            writing.cluster, kOpen, fact.subject)) {
      continue;
    }
    const Id id = writing.NewId();
    writing.db.Run(
        "INSERT INTO violations (id, cluster, subject, message, since, until) "
        "VALUES ($1, $2, $3, $4, $5, $6)",
        id, writing.cluster, fact.subject, fact.message, writing.now, kOpen);
    if (!news.webhook_body) continue;
    AnnounceViolation(writing, id, [&](const Subscriber& subscriber) {
      return news.webhook_body(i, subscriber.namespaces);
    });
  }
}

std::vector<std::string> OpenSubjects(const Scope& scope) {
  std::vector<std::string> subjects;
  if (!scope.HasGroups()) return subjects;
  sql::Rows rows = scope.db.Query(
      "SELECT subject FROM violations WHERE cluster = $1 AND until = $2 ORDER BY subject",
      scope.cluster, kOpen);
  for (std::string subject; rows.Next(subject);) subjects.push_back(subject);
  return subjects;
}

}  // namespace xpuview::ledger
