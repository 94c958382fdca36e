#pragma once

#include <string>
#include <string_view>

namespace xpuview::ledger {

// The first 128 bits of its SHA-256. Stored keys and webhooks' IDs rest on it.
std::string HexDigestOf(std::string_view text);

}  // namespace xpuview::ledger
