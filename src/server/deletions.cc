#include "server/deletions.h"

#include <algorithm>

#include "base/hex.h"
#include "base/log.h"
#include "base/text.h"
#include "kube/api/wanted.h"

namespace xpuview::server {
namespace {

Status RequireAgent(const std::string& node, const Services& services) {
  ASSIGN_OR_RETURN(const state::Cluster cluster, services.live->Current({}));
  const Host* host = cluster.HostOf(node);
  if (cluster.FindNode(node) == nullptr) {
    return FailAs(ErrorKind::kNotFound, "found no node named {}", Excerpt(node));
  }
  if (host == nullptr) {
    return FailAs(ErrorKind::kNotFound, "node {} has no agent, and only an agent can delete", node);
  }
  if (host->age != Host::Age::kFresh) {
    return FailAs(ErrorKind::kNotReady, "the agent of node {} has been silent since {}", node,
                  FormatTime(host->heard));
  }
  if (host->allows_delete) return {};
  return FailAs(ErrorKind::kForbidden,
                "deletion is off on node {}: its agent was not started with --allow-delete", node);
}

void AddUntold(const std::vector<std::string>& names, std::string_view outcome,
               std::string_view reason, DeletionResult& result) {
  for (const std::string& name : names) {
    if (std::none_of(result.items.begin(), result.items.end(),
                     [&](const DeletedItem& item) { return item.name == name; })) {
      result.items.push_back({.name = name,
                              .outcome = std::string(outcome),
                              .reason = std::string(reason),
                              .at = Now()});
    }
  }
}

// A full disk is the very reason to delete, so the log must do while the ledger cannot be written.
void Audit(const std::string& node, const DeletionResult& result, Services& services) {
  if (result.dry_run) return;
  if (const Status status = services.ledger->RecordDeletions(node, result); !status) {
    Log(Level::kError, "cannot write a deletion to the ledger yet",
        {{"order", result.order}, {"detail", status.error().message}});
  }
}

}  // namespace

Result<DeletionResult> CarryOut(const std::string& node, DeletionOrder order, Call& call,
                                Services& services) {
  order.id = RandomHex(16);
  order.by = call.caller->name();
  const auto log = [&](std::string_view message, std::string_view detail) {
    if (order.dry_run) return;
    Log(Level::kInfo, message,
        {{"order", order.id},
         {"by", order.by},
         {"node", Excerpt(node)},
         {"kind", order.kind},
         {"detail", detail}});
  };
  const auto allowed =
      call.caller->Deletes(order.kind == deletion::kImage ? "images" : "datasets", node);
  if (!allowed) {
    log("a deletion was refused", allowed.error().message);
    return call.Refused(allowed.error());
  }
  if (Status ready = RequireAgent(node, services); !ready) {
    log("a deletion was refused", ready.error().message);
    return Failure(std::move(ready.error()));
  }
  if (services.api) {
    auto wanted = kube::WantedOn(*services.api, node, order.kind, services.stop);
    if (!wanted) {
      return FailAs(ErrorKind::kNotReady,
                    "nothing is deleted while the node's pods are unknown: {}",
                    wanted.error().message);
    }
    order.wanted = std::move(*wanted);
  }

  log("a deletion is ordered", order.names.empty()
                                   ? fmt::format("all unused for {}s", order.unused_for.value_or(0))
                                   : Join(order.names, " "));
  DeletionResult intent{order.id, order.kind, order.by, order.dry_run};
  AddUntold(order.names.empty() ? std::vector{std::string(deletion::kAllUnused)} : order.names,
            deletion::kUnknown, "the agent has not answered", intent);
  Audit(node, intent, services);
  auto [result, was_handed] =
      services.agents->Carry(node, order, [&] { return call.exchange().IsOpen(); });
  if (!result.is_done) {
    result.error = was_handed ? "the agent has not finished. `xpuview audit` will have the rest"
                              : "the agent did not take the order, and nothing was deleted";
    result.is_done = !was_handed;
  }
  const bool was_given_up = result.is_done && !result.error.empty();
  AddUntold(order.names, was_given_up ? deletion::kRefused : deletion::kUnknown, result.error,
            result);
  Audit(node, result, services);
  for (const DeletedItem& item : result.items) {
    log("a deletion's result", fmt::format("{}: {} {}", item.name, item.outcome, item.reason));
  }
  return result;
}

}  // namespace xpuview::server
