// POST /v1/requests: a worker tells which requests it has served.
#include <chrono>

#include "base/text.h"
#include "scheme/scheme.h"
#include "server/request_report.h"
#include "server/services.h"
#include "view/facts.h"

namespace xpuview::server {
namespace {

Milliseconds WallClock() {
  const auto since = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(since).count();
}

// An operator on loopback has no token of a pod, and names one.
Result<access::Worker> NamedWorker(const std::string& name, const Services& services) {
  const std::vector<std::string_view> parts = Split(name, '/');
  if (parts.size() != 2) {
    return FailAs(ErrorKind::kUsage,
                  R"(send a pod's service account token, or "worker": "NAMESPACE/POD")");
  }
  ASSIGN_OR_RETURN(const state::Cluster cluster, services.live->Current({}));
  const Pod* pod = cluster.FindPod(parts[0], parts[1]);
  if (pod == nullptr) return FailAs(ErrorKind::kNotFound, "there is no pod {}", Excerpt(name));
  return access::Worker{pod->meta.namespace_name, pod->meta.name, view::UidOf(pod->meta)};
}

}  // namespace

Status ServeRequests(Call& call, Services& services) {
  RETURN_IF_ERROR(call.AllowOnly({}));
  const auto bound = call.caller->AsWorker();
  if (!bound) return call.Refused(bound.error());
  ASSIGN_OR_RETURN(const RequestReport report,
                   ParseRequestReport(call.request().body, WallClock()));
  ASSIGN_OR_RETURN(const access::Worker worker,
                   *bound ? **bound : NamedWorker(report.worker, services));
  const std::string name = worker.namespace_name + '/' + worker.pod;
  if (!report.worker.empty() && report.worker != name) {
    return FailAs(ErrorKind::kForbidden, "the token is that of {}, which speaks for no other pod",
                  name);
  }
  Status status = services.ledger->RecordRequests(worker.pod_uid, report.requests);
  if (!status && status.error().kind == ErrorKind::kNotFound) {
    // A new worker can be quicker than the watch.
    ASSIGN_OR_RETURN(const state::Cluster cluster, services.live->Current({}));
    const Pod* pod = cluster.FindPod(worker.namespace_name, worker.pod);
    if (pod != nullptr && view::UidOf(pod->meta) == worker.pod_uid &&
        !scheme::IsAcceleratorPod(*pod, cluster.facts())) {
      return FailAs(ErrorKind::kForbidden, "pod {} asks for no accelerator, so it is no worker",
                    name);
    }
    return FailAs(ErrorKind::kNotReady, "pod {} is not on record yet; send the batch again", name);
  }
  RETURN_IF_ERROR(status);
  services.sender->Wake();
  call.ReplyJson(
      200, render::Datum::Object{{"accepted", static_cast<std::int64_t>(report.requests.size())},
                                 {"workerId", name}});
  return {};
}

}  // namespace xpuview::server
