#pragma once

#include "ledger/scope.h"

namespace xpuview::ledger {

// As Ledger::MakeReport.
Report CompileReport(const Scope& scope, const ReportQuestion& question);

}  // namespace xpuview::ledger
