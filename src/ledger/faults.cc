#include "ledger/faults.h"

#include <map>
#include <set>

#include "base/text.h"
#include "ledger/catalog.h"
#include "ledger/fault_jobs.h"
#include "ledger/memberships.h"
#include "ledger/outbox.h"

namespace xpuview::ledger {
namespace {

std::string SelectFaults(std::string_view rest) {
  return fmt::format(
      "SELECT id, node, node_uid, node_ip, vendor, uuid, address, minor, card_index, device, kind, "
      "code, level, details, pid, namespace, pod, pod_uid, container, hold, cleared, cleared_by "
      "FROM faults WHERE cluster = $1 AND {}",
      rest);
}

// But for its witnesses.
bool NextFault(sql::Rows& rows, Fault& fault) {
  FaultCard& card = fault.card;
  NamedPod& pod = fault.pod;
  return rows.Next(fault.id, fault.node, fault.node_uid, fault.node_ip, card.vendor, card.uuid,
                   card.address, card.minor, card.index, card.device, fault.kind, fault.code,
                   fault.level, fault.details, fault.pid, pod.namespace_name, pod.name, pod.uid,
                   pod.container, fault.hold, fault.cleared, fault.cleared_by);
}

// All that handles a fault counts on its having one.
std::optional<Fault> WithWitnesses(const Scope& scope, Fault fault) {
  sql::Rows rows = scope.db.Query(
      "SELECT source, form, lasts, is_dated, since, until, repeats, boot, mark FROM witnesses "
      "WHERE fault = $1 ORDER BY source",
      fault.id);
  for (Witness seen; rows.Next(seen.source, seen.form, seen.lasts, seen.is_dated, seen.first,
                               seen.last, seen.count, seen.boot, seen.mark);) {
    fault.witnesses.push_back(seen);
  }
  if (!fault.witnesses.empty()) return fault;
  scope.db.AbortAsDamaged();
  return std::nullopt;
}

void SaveFault(Writing& writing, const Fault& fault) {
  const FaultCard& card = fault.card;
  const NamedPod& pod = fault.pod;
  const Time until = fault.Stands() ? kOpen : fault.Last();
  const Time matters_until =
      fault.IsShown() ? kOpen : std::max(until, fault.Deadline(writing.now).value_or(until));
  writing.db.Run("DELETE FROM faults WHERE id = $1", fault.id);
  writing.db.Run("DELETE FROM witnesses WHERE fault = $1", fault.id);
  writing.db.Run(
      "INSERT INTO faults (id, cluster, node, node_uid, node_ip, vendor, uuid, address, minor, "
      "card_index, device, kind, code, level, details, pid, namespace, pod, pod_uid, container, "
      "hold, cleared, cleared_by, since, until, matters_until) VALUES ($1, $2, $3, $4, $5, $6, $7, "
      "$8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, "
      "$26)",
      fault.id, writing.cluster, fault.node, fault.node_uid, fault.node_ip, card.vendor, card.uuid,
      card.address, card.minor, card.index, card.device, fault.kind, fault.code, fault.level,
      fault.details, fault.pid, pod.namespace_name, pod.name, pod.uid, pod.container, fault.hold,
      fault.cleared, fault.cleared_by, fault.First(), until, matters_until);
  for (const Witness& seen : fault.witnesses) {
    writing.db.Run(
        "INSERT INTO witnesses (fault, source, cluster, form, lasts, is_dated, since, until, "
        "repeats, boot, mark) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
        fault.id, seen.source, writing.cluster, seen.form, seen.lasts, seen.is_dated, seen.first,
        seen.last, seen.count, seen.boot, seen.mark);
  }
}

// Those that a sign may repeat, oldest first.
std::vector<Fault> FaultsLike(const Scope& scope, const Fault& sign) {
  constexpr std::size_t kMostOfCard = 100;
  static const std::string text =
      SelectFaults("node = $2 AND kind = $3 AND code = $4 ORDER BY id DESC");
  static const std::string still_shown = SelectFaults("node = $2 AND matters_until = $3");
  std::map<Id, Fault> by_id;
  const auto take = [&](sql::Rows rows) {
    std::size_t taken = 0;
    for (Fault fault; taken < kMostOfCard && NextFault(rows, fault);) {
      if (!IsSameTrouble(fault, sign)) continue;
      by_id[fault.id] = fault;
      ++taken;
    }
  };
  take(scope.db.Query(text, scope.cluster, sign.node, sign.kind, sign.code));
  take(scope.db.Query(still_shown, scope.cluster, sign.node, kOpen));
  std::vector<Fault> faults;
  faults.reserve(by_id.size());
  for (auto& [id, row] : by_id) {
    if (auto fault = WithWitnesses(scope, std::move(row))) faults.push_back(std::move(*fault));
  }
  return faults;
}

Time HoldOf(const Writing& writing, FaultLevel level) {
  return writing.options.holds[static_cast<std::size_t>(level)];
}

}  // namespace

bool FaultSearch::Admits(const Fault& fault) const {
  return ledger::Admits(ids, fault.id) && ledger::Admits(nodes, fault.node) &&
         ledger::Admits(levels, fault.level) &&
         (uuids.empty() || UuidStartsWith(fault.card.uuid, uuids));
}

void RecordSigns(Writing& writing, const FaultNews& news) {
  // Those that are new, and those that have become graver, with the level that they had.
  std::map<Id, std::optional<FaultLevel>> risen;
  for (Fault sign : news.signs) {
    sign.hold = HoldOf(writing, sign.level);
    const std::vector<Fault> before = FaultsLike(writing, sign);
    std::vector<Fault> after = before;
    Fold(std::move(sign), news.telling, after);
    if (after.size() > before.size()) {
      after.back().id = writing.NewId();
      risen.try_emplace(after.back().id);
    }
    for (std::size_t i = 0; i < after.size(); ++i) {
      if (i == before.size() || after[i] != before[i]) SaveFault(writing, after[i]);
      if (i < before.size() && after[i].level > before[i].level) {
        risen.try_emplace(after[i].id, before[i].level);
      }
    }
  }
  if (!news.webhook_body) return;
  // Last, so that a webhook has all that came with its fault.
  for (const auto& [id, before] : risen) {
    for (Fault& fault : SearchFaults(writing, {.ids = {id}})) {
      AnnounceFault(writing, fault, before, [&](const Subscriber& subscriber) {
        if (!fault.jobs) fault.jobs = JobsDuring(writing, fault);
        return news.webhook_body(fault, subscriber.namespaces);
      });
    }
  }
}

std::vector<Fault> SearchFaults(const Scope& scope, const FaultSearch& search) {
  if (!scope.HasFaults()) return {};
  static const std::string of_id = SelectFaults("id = $2");
  static const std::string of_node =
      SelectFaults("matters_until >= $2 AND since <= $3 AND node = $4");
  static const std::string of_all = SelectFaults("matters_until >= $2 AND since <= $3");
  const Time since = search.since.value_or(kEarliestTime);
  const Time until = search.until.value_or(kOpen);
  std::vector<Fault> faults;
  const auto take = [&](sql::Rows rows) {
    for (Fault fault; NextFault(rows, fault);) {
      if (!search.Admits(fault)) continue;
      if (auto whole = WithWitnesses(scope, fault)) faults.push_back(std::move(*whole));
    }
  };
  if (!search.ids.empty()) {
    for (const Id id : std::set(search.ids.begin(), search.ids.end())) {
      take(scope.db.Query(of_id, scope.cluster, id));
    }
  } else if (search.nodes.empty()) {
    take(scope.db.Query(of_all, scope.cluster, since, until));
  } else {
    for (const std::string& node : std::set(search.nodes.begin(), search.nodes.end())) {
      take(scope.db.Query(of_node, scope.cluster, since, until, node));
    }
  }
  std::erase_if(faults, [&](const Fault& fault) {
    if (search.groups.empty()) return false;
    const Time end = std::max(fault.Last(), fault.Deadline(scope.now).value_or(kEarliestTime));
    const Period lasted{fault.First(), fault.Stands() ? kOpen : end + 1};
    return Stays(scope, fault.node, lasted, search.groups).empty();
  });
  std::sort(faults.begin(), faults.end(),
            [](const Fault& a, const Fault& b) { return a.id < b.id; });
  return faults;
}

std::vector<Fault> ClearOpenFaults(Writing& writing, const FaultSearch& search,
                                   std::string_view by) {
  std::vector<Fault> faults = SearchFaults(writing, search);
  std::erase_if(faults, [&](const Fault& fault) { return !fault.IsOpen(writing.now); });
  for (const std::string& start : search.uuids) {
    std::vector<std::string> uuids;
    for (const Fault& fault : faults) {
      if (UuidStartsWith(fault.card.uuid, {start})) AddUnique(uuids, fault.card.uuid);
    }
    if (uuids.size() < 2) continue;
    writing.db.Abort(FailAs(ErrorKind::kAmbiguous, "{} is the start of several UUIDs: {}",
                            Excerpt(start), Join(uuids, ", "))
                         .value());
  }
  for (Fault& fault : faults) {
    fault.cleared = writing.now;
    fault.cleared_by = by;
    SaveFault(writing, fault);
  }
  return faults;
}

void RenewHolds(Writing& writing) {
  for (Fault& fault : SearchFaults(writing, {.since = writing.now})) {
    if (!fault.IsOpen(writing.now) || fault.hold == HoldOf(writing, fault.level)) continue;
    fault.hold = HoldOf(writing, fault.level);
    SaveFault(writing, fault);
  }
}

std::vector<JobFault> FaultsOfJob(const Scope& scope, const JobStatus& job) {
  if (!scope.HasFaults()) return {};
  static const std::string text =
      SelectFaults("node = $2 AND matters_until >= $3 AND until >= $3 AND since <= $4 ORDER BY id");
  std::vector<JobFault> found;
  for (const Attempt& attempt : job.attempts) {
    const std::optional<Milliseconds> since =
        attempt.scheduled ? attempt.scheduled : attempt.started;
    if (!since || attempt.node.empty()) continue;
    const Period ran{*since / 1000, attempt.ended ? *attempt.ended / 1000 : kOpen};
    sql::Rows rows =
        scope.db.Query(text, scope.cluster, attempt.node, ran.since, ran.until + kLatestSighting);
    for (Fault row; NextFault(rows, row);) {
      const std::optional<Fault> whole = WithWitnesses(scope, row);
      if (!whole) continue;
      const Fault& fault = *whole;
      const Bearing bearing =
          BearingOf(fault, attempt.pod_uid, ran, {attempt.cards.begin(), attempt.cards.end()});
      if (bearing == Bearing::kNone) continue;
      auto known = std::find_if(found.begin(), found.end(),
                                [&](const JobFault& other) { return other.fault.id == fault.id; });
      if (known == found.end()) known = found.insert(known, {fault, false});
      known->is_certain |= bearing == Bearing::kCertain;
    }
  }
  std::sort(found.begin(), found.end(),
            [](const JobFault& a, const JobFault& b) { return a.fault.id < b.fault.id; });
  return found;
}

}  // namespace xpuview::ledger
