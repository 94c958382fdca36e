// Writes each node's cards over time: one by one in `card_spans`, and by model in `stocks`.
#pragma once

#include "ledger/scope.h"

namespace xpuview::ledger {

void RecordNode(Writing& writing, const NodeFact& fact, Time at);
void RecordNodeGone(Writing& writing, std::string_view name, Time at);
void RecordNodeVanished(Writing& writing, std::string_view name, Time at,
                        std::optional<Time> observed_until);

// As Ledger::Retire. A failure is the transaction's.
std::vector<CardSpan> RetireCards(Writing& writing, const std::string& name,
                                  const std::string& uuid, const std::string& by);

}  // namespace xpuview::ledger
