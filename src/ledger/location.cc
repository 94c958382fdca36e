#include "ledger/location.h"

#include <libpq-fe.h>

#include <algorithm>
#include <map>
#include <memory>

#include "base/text.h"
#include "ledger/files.h"

namespace xpuview::ledger {
namespace {

Failure Garbled() {
  return FailAs(
      ErrorKind::kUsage,
      "cannot read the ledger's URL, which is postgres://USER:PASSWORD@HOST:PORT/DATABASE. "
      "Write @ / ? and % in a password as %40 %2F %3F and %25, or set $PGPASSWORD");
}

// Short enough to take the suffix of a backup.
bool IsPlainName(std::string_view name) {
  constexpr std::size_t kLongest = 48;
  return !name.empty() && name.size() <= kLongest && !IsDigit(name[0]) &&
         std::all_of(name.begin(), name.end(),
                     [](char c) { return (c >= 'a' && c <= 'z') || IsDigit(c) || c == '_'; });
}

Result<std::map<std::string, std::string>> PartsOf(const std::string& url) {
  char* complaint = nullptr;
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed(
      PQconninfoParse(url.c_str(), &complaint), &PQconninfoFree);
  const std::string said = complaint != nullptr ? complaint : "";
  PQfreemem(complaint);
  // Its other complaints may quote the password.
  if (said.starts_with("invalid URI query parameter") &&
      !Contains(url.substr(url.find('?')), "@")) {
    return FailAs(ErrorKind::kUsage, "the ledger's URL has an {}", Trim(said));
  }
  if (!parsed) return Garbled();
  std::map<std::string, std::string> parts;
  for (const PQconninfoOption* part = parsed.get(); part->keyword != nullptr; ++part) {
    if (part->val != nullptr) parts[part->keyword] = part->val;
  }
  return parts;
}

// Such as `user:password@host/database`, whose password must not be printed as a file's name.
bool HasLogin(std::string_view location) {
  const std::size_t colon = location.find(':');
  if (colon == std::string_view::npos || !Contains(location.substr(colon), "@")) return false;
  return (colon < location.find('/') || location.starts_with("postgres") ||
          location.starts_with("//")) &&
         !FileExists(std::string(location));
}

}  // namespace

bool IsUrl(std::string_view location) {
  return HasLogin(location) || Contains(location, "://") || Contains(location, "password=") ||
         location.starts_with("host=") || location.starts_with("postgres:") ||
         location.starts_with("postgresql:");
}

std::string NameOf(const std::string& location) {
  if (!IsUrl(location)) return location;
  const Result<PostgresUrl> url = PostgresUrl::Parse(location);
  return url ? url->name : "at that URL";
}

Result<PostgresUrl> PostgresUrl::Parse(std::string_view url) {
  // A Secret that was made from a file ends in a newline.
  url = Trim(url);
  if (!url.starts_with("postgres://") && !url.starts_with("postgresql://")) {
    return FailAs(ErrorKind::kUsage, "a ledger is a file or a postgres:// URL, and nothing else");
  }
  const std::size_t mark = std::min(url.rfind('?'), url.size());
  PostgresUrl parsed;
  std::string own_query;
  std::vector<std::string> others;
  for (std::string_view pair : Split(url.substr(std::min(mark + 1, url.size())), '&')) {
    if (ConsumePrefix(pair, "schema=")) {
      parsed.schema = pair;
      own_query = "?schema=" + parsed.schema;
    } else if (!pair.empty()) {
      others.emplace_back(pair);
    }
  }
  if (!IsPlainName(parsed.schema)) {
    return FailAs(ErrorKind::kUsage,
                  "the `schema` of the ledger's URL is up to 48 small letters, digits and _");
  }
  parsed.for_libpq =
      fmt::format("{}{}{}", url.substr(0, mark), others.empty() ? "" : "?", Join(others, "&"));
  ASSIGN_OR_RETURN(auto parts, PartsOf(parsed.for_libpq));
  const std::string& port = parts["port"];
  const std::string place =
      fmt::format("{}{}{}/{}", parts["host"], port.empty() ? "" : ":", port, parts["dbname"]);
  // What follows an unescaped @ or / of a password is taken for these.
  if (place.find_first_of("@&=", 1) != std::string::npos) return Garbled();
  parsed.name = "postgres://" + place + own_query;
  return parsed;
}

}  // namespace xpuview::ledger
