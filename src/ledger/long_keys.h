// PostgreSQL refuses a row whose entry in an index passes some 2,700 bytes, and with it the whole
// batch. Any tenant can write an owner reference that long.
#pragma once

#include <deque>

#include "ledger/ledger.h"
#include "ledger/sql.h"

namespace xpuview::ledger {

// Each replaces text that an index has, if it is over 640 bytes, by its start and a digest. A job's
// own webhook of over 2,000 bytes is dropped.
void ShortenKeys(Batch& batch);
void ShortenKeys(std::vector<AssignmentFact>& facts);
void ShortenKeys(FaultNews& news);
void ShortenKeys(DeletionResult& result);
void ShortenKeys(ViolationNews& news);

enum class Fit : std::uint8_t { kWhole, kShortened, kDropped };
// The same for a row of a file, so that later facts find it. `rooms` keeps its new text.
Fit ShortenKeys(const sql::Table& table, std::span<sql::Value> row, std::deque<std::string>& rooms);

}  // namespace xpuview::ledger
