#include "ledger/ledger.h"

#include "base/text.h"
#include "ledger/clusters.h"
#include "ledger/deletions.h"
#include "ledger/fault_jobs.h"
#include "ledger/faults.h"
#include "ledger/find.h"
#include "ledger/inventory.h"
#include "ledger/job_book.h"
#include "ledger/levels.h"
#include "ledger/lookup.h"
#include "ledger/memberships.h"
#include "ledger/nodes.h"
#include "ledger/outbox.h"
#include "ledger/parts.h"
#include "ledger/prune.h"
#include "ledger/record.h"
#include "ledger/report.h"
#include "ledger/requests.h"
#include "ledger/search.h"
#include "ledger/tenures.h"
#include "ledger/violations.h"

namespace xpuview::ledger {
namespace {

// The query's one parameter is the cluster.
std::vector<std::string> TextsOf(const Scope& scope, std::string_view query) {
  std::vector<std::string> found;
  sql::Rows rows = scope.db.Query(query, scope.cluster);
  for (std::string text; rows.Next(text);) found.push_back(text);
  return found;
}

}  // namespace

Result<OpenItems> Ledger::StillOpen() {
  return parts_->Read([](const Scope& scope) {
    return OpenItems{TextsOf(scope, "SELECT uid FROM pods WHERE cluster = $1 AND ended IS NULL"),
                     TextsOf(scope, "SELECT name FROM nodes WHERE cluster = $1 AND is_present = 1"),
                     JobsAwaitingWord(scope), ObservedUntil(scope), PresentMembers(scope)};
  });
}

Result<std::vector<std::string>> Ledger::PresentNodeUids() {
  return parts_->Read([](const Scope& scope) {
    return TextsOf(scope,
                   "SELECT uid FROM nodes WHERE cluster = $1 AND is_present = 1 ORDER BY uid");
  });
}

Result<std::optional<Time>> Ledger::LastObserved() { return parts_->Read(ObservedUntil); }

const std::string& Ledger::cluster() const { return parts_->options.cluster; }

Result<Clusters> Ledger::ListClusters() { return parts_->Read(ClustersOnRecord); }

Result<std::int64_t> Ledger::SchemaVersion() {
  return parts_->Read([](const Scope& scope) { return VersionOf(scope.db); });
}

Status Ledger::Record(const Batch& batch) { return parts_->Write(batch, RecordBatch); }

Result<std::vector<bool>> Ledger::RecordAssignments(const std::vector<AssignmentFact>& facts) {
  std::vector<bool> found;
  RETURN_IF_ERROR(parts_->Write(
      facts, [&](Writing& writing, const auto& fitted) { found = NameCards(writing, fitted); }));
  return found;
}

Status Ledger::RecordRequests(const std::string& worker_uid,
                              const std::vector<RequestFact>& requests) {
  return parts_->Write([&](Writing& writing) {
    const std::optional<PodRow> worker = PodByUid(writing, worker_uid);
    if (!worker) {
      return writing.db.Abort(FailAs(ErrorKind::kNotFound,
                                     "pod {} is not on record as one that asks for accelerators",
                                     Excerpt(worker_uid))
                                  .value());
    }
    for (const RequestFact& request : requests) RecordRequest(writing, *worker, request);
  });
}

Result<std::vector<CardSpan>> Ledger::Retire(const std::string& node, const std::string& uuid,
                                             const std::string& by) {
  std::vector<CardSpan> retired;
  RETURN_IF_ERROR(
      parts_->Write([&](Writing& writing) { retired = RetireCards(writing, node, uuid, by); }));
  return retired;
}

Status Ledger::RecordFaults(const FaultNews& news) { return parts_->Write(news, RecordSigns); }

Status Ledger::ApplyHoldTimes() { return parts_->Write(&RenewHolds); }

Result<std::vector<Fault>> Ledger::ClearFaults(const FaultSearch& search, const std::string& by) {
  std::vector<Fault> cleared;
  RETURN_IF_ERROR(
      parts_->Write([&](Writing& writing) { cleared = ClearOpenFaults(writing, search, by); }));
  return cleared;
}

Status Ledger::RecordDeletions(const std::string& node, const DeletionResult& result) {
  return parts_->Write(
      result, [&](Writing& writing, const auto& fitted) { RecordItems(writing, node, fitted); });
}

Status Ledger::RecordViolations(const ViolationNews& news) {
  return parts_->Write(news, RecordViolationNews);
}

Result<std::vector<std::string>> Ledger::OpenViolations() { return parts_->Read(OpenSubjects); }

Result<bool> Ledger::Prune() {
  bool has_more = false;
  RETURN_IF_ERROR(parts_->Write([&](Writing& writing) { has_more = PruneSome(writing); }));
  return has_more;
}

Result<std::vector<JobStatus>> Ledger::Find(std::string_view id, std::string_view namespace_name,
                                            const Sight& sight, Omissions omissions,
                                            const Clusters& clusters) {
  return parts_->Read(
      [&](const Scope& scope) {
        return FindInEach(ScopesOf(scope, clusters), id, namespace_name, sight);
      },
      omissions);
}

Result<std::vector<Mention>> Ledger::LookUp(std::string_view text, const Sight& sight,
                                            std::size_t most) {
  return parts_->Read([&](const Scope& scope) { return FindMentions(scope, text, sight, most); });
}

Result<Tenures> Ledger::TenuresOnNode(const std::string& node, Time since, Time until,
                                      const Sight& sight, std::size_t most_pods) {
  return parts_->Read([&](const Scope& scope) {
    return ListTenuresOnNode(scope, node, {since, until}, sight, most_pods);
  });
}

Result<JobTenures> Ledger::TenuresOfJob(std::string_view id, std::string_view namespace_name,
                                        const Sight& sight) {
  return parts_->Read([&](const Scope& scope) {
    std::vector<JobStatus> found = FindById(scope, id, namespace_name, sight);
    Tenures tenures = found.size() == 1 ? ListTenuresOfJob(scope, found[0]) : Tenures{};
    return JobTenures{std::move(tenures), std::move(found)};
  });
}

Result<std::vector<std::optional<Level>>> Ledger::Levels(const LevelQuestion& question) {
  return parts_->Read([&](const Scope& scope) { return MeasureLevels(scope, question); });
}

Result<GroupRecord> Ledger::Groups(const Clusters& clusters) {
  return parts_->Read([&](const Scope& scope) {
    GroupRecord all;
    for (const Scope& each : ScopesOf(scope, clusters)) {
      const GroupRecord record = GroupsOnRecord(each);
      all.names.insert(all.names.end(), record.names.begin(), record.names.end());
      all.ungrouped_until = std::max(all.ungrouped_until, record.ungrouped_until);
    }
    return all;
  });
}

Result<JobPage> Ledger::Search(const JobSearch& search) {
  return parts_->Read([&](const Scope& scope) { return SearchJobs(scope, search); },
                      search.omissions);
}

Result<Report> Ledger::MakeReport(const ReportQuestion& question) {
  return parts_->Read([&](const Scope& scope) { return CompileReport(scope, question); });
}

Result<std::vector<CardSpan>> Ledger::Inventory(const InventorySearch& search) {
  return parts_->Read([&](const Scope& scope) { return ListCards(scope, search); });
}

Result<std::vector<CardSpan>> Ledger::MissingCards() { return parts_->Read(ListMissingCards); }

Result<std::vector<Fault>> Ledger::Faults(const FaultSearch& search) {
  return parts_->Read([&](const Scope& scope) { return SearchFaults(scope, search); });
}

Result<std::vector<FaultJob>> Ledger::JobsOf(std::int64_t fault) {
  return parts_->Read([&](const Scope& scope) {
    const std::vector<Fault> found = SearchFaults(scope, {.ids = {fault}});
    return found.empty() ? std::vector<FaultJob>() : JobsDuring(scope, found[0]);
  });
}

Result<std::vector<DeletionRecord>> Ledger::Deletions(const DeletionSearch& search) {
  return parts_->Read([&](const Scope& scope) { return SearchDeletions(scope, search); });
}

Result<std::vector<Delivery>> Ledger::DueDeliveries(std::size_t most_each) {
  return parts_->Read([&](const Scope& scope) { return FindDue(scope, most_each); });
}

Status Ledger::Settle(const std::vector<Outcome>& outcomes) {
  return parts_->Write([&](Writing& writing) {
    for (const Outcome& outcome : outcomes) SettleDelivery(writing, outcome);
  });
}

Result<OutboxState> Ledger::Outbox() { return parts_->Read(StateOfOutbox); }

}  // namespace xpuview::ledger
