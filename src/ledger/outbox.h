// The webhooks that are still to be sent.
#pragma once

#include "base/function_ref.h"
#include "ledger/scope.h"

namespace xpuview::ledger {

// That a job or a request has started or ended.
struct Event {
  std::string subject;  // Its events reach each URL in order.
  std::string run;      // Tells this event from the subject's others.
  bool is_end = false;
  Time at = 0;
  std::string_view namespace_name;
  bool is_request = false;
  std::string_view own_url;
};

// Queues a message for each who wants it, unless it is old news. `status` is called at most once.
void Announce(Writing& writing, const Event& event, FunctionRef<JobStatus()> status);
// Likewise for a fault that is new, or has risen from the level `before` to one that a subscriber
// wants. One that is open is never old news.
void AnnounceFault(Writing& writing, const Fault& fault, std::optional<FaultLevel> before,
                   FunctionRef<std::string(const Subscriber&)> body);
// Likewise for the violation of that row. A subscriber whose body is empty is not told.
void AnnounceViolation(Writing& writing, Id id, FunctionRef<std::string(const Subscriber&)> body);
void RenameSubject(const Scope& scope, std::string_view from, std::string_view to);

std::vector<Delivery> FindDue(const Scope& scope, std::size_t most_each);
void SettleDelivery(const Scope& scope, const Ledger::Outcome& outcome);
OutboxState StateOfOutbox(const Scope& scope);

}  // namespace xpuview::ledger
