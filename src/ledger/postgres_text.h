// PostgreSQL's text is UTF-8 without NUL, while a name or an error may be any bytes.
#pragma once

#include <string>
#include <string_view>

namespace xpuview::ledger::sql {

// Each byte that it would refuse becomes the private-use character U+10FE00 plus that byte, as do
// the bytes of those characters themselves. All other text is stored as it is.
std::string ToStoredText(std::string_view bytes);
// Undoes that. The result is `stored` itself, or in `room`.
std::string_view FromStoredText(std::string_view stored, std::string& room);

}  // namespace xpuview::ledger::sql
