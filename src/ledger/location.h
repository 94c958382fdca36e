// Where a ledger is: the path of a file, or a URL of PostgreSQL.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace xpuview::ledger {

// Also for a mistyped one, and for libpq's other form, which must not become a file's name.
bool IsUrl(std::string_view location);
// For messages. It has no password, however the URL is written.
std::string NameOf(const std::string& location);

struct PostgresUrl {
  std::string for_libpq;
  std::string schema = "xpuview";  // Our own parameter.
  std::string name;

  // kUsage, without the URL's text, for one that libpq would refuse or misread.
  static Result<PostgresUrl> Parse(std::string_view url);
};

}  // namespace xpuview::ledger
