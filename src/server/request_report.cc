#include "server/request_report.h"

#include <algorithm>

#include "base/display.h"
#include "base/json.h"
#include "base/text.h"

namespace xpuview::server {
namespace {

constexpr std::size_t kMostRequests = 1000;
constexpr std::size_t kLongestId = 256;
constexpr std::size_t kLongestError = 1024;

Failure BadReport(std::string message) { return Failure({ErrorKind::kUsage, std::move(message)}); }

// Seconds in place of milliseconds would be in 1970, and the other way round far ahead.
Result<std::optional<Milliseconds>> MomentIn(Json entry, std::string_view key, Milliseconds now) {
  constexpr Milliseconds kYear = Milliseconds{366} * 86'400'000;
  constexpr Milliseconds kSkew = 3'600'000;
  const Json value = entry[key];
  if (value.IsNull()) return std::nullopt;
  std::optional<double> moment;
  if (value.type() == Json::Type::kNumber) moment = value.AsDouble();
  const std::string_view text = value.StringOrEmpty();
  if (const std::optional<Time> seconds = ParseTime(text)) {
    const std::string_view fraction = text.substr(std::min(text.find('.'), text.size()));
    const std::string digits(fraction.substr(0, fraction.find_first_not_of("0123456789", 1)));
    moment =
        static_cast<double>(*seconds * 1000 + ParseInt((digits + "0000").substr(1, 3)).value_or(0));
  }
  if (moment >= static_cast<double>(now - kYear) && moment <= static_cast<double>(now + kSkew)) {
    return static_cast<Milliseconds>(*moment);
  }
  return BadReport(
      fmt::format("{} is a recent time, in RFC 3339 or in milliseconds since 1970, not {}", key,
                  Excerpt(value.Serialize())));
}

// A misspelt time would be lost unnoticed.
Status AllowOnly(Json object, const std::vector<std::string>& keys) {
  Status status;
  object.ForEachMember([&](std::string_view key, Json /*value*/) {
    if (!status || std::count(keys.begin(), keys.end(), key) > 0) return;
    status = BadReport(
        fmt::format("there is no key '{}'. There are: {}", Excerpt(key), Join(keys, ", ")));
  });
  return status;
}

Result<ledger::RequestFact> RequestIn(Json entry, Milliseconds now) {
  RETURN_IF_ERROR(AllowOnly(entry, {"id", "status", "queuedAt", "startedAt", "endedAt", "error"}));
  ledger::RequestFact request{std::string(entry["id"].StringOrEmpty())};
  if (request.id.empty() || request.id.size() > kLongestId || Printable(request.id) != request.id) {
    return BadReport(fmt::format(
        "it needs an id, which is text of up to {} bytes without control characters", kLongestId));
  }
  const std::optional<ledger::State> state = ledger::ParseState(entry["status"].StringOrEmpty());
  if (!state || state == ledger::State::kInQueue) {
    return BadReport("it needs a status: IN_PROGRESS, COMPLETED, FAILED, CANCELLED or TIMED_OUT");
  }
  request.state = *state;
  ASSIGN_OR_RETURN(request.queued, MomentIn(entry, "queuedAt", now));
  ASSIGN_OR_RETURN(request.started, MomentIn(entry, "startedAt", now));
  ASSIGN_OR_RETURN(request.ended, MomentIn(entry, "endedAt", now));
  if (request.ended && !IsFinal(*state)) return BadReport("it has an endedAt, but is IN_PROGRESS");
  if (request.ended && request.ended < request.started) {
    return BadReport("its endedAt is before its startedAt");
  }
  if (!request.ended && IsFinal(*state)) {
    request.ended = std::max(now, request.started.value_or(now));
  }
  const Json error = entry["error"];
  const std::string words = error.IsNull()     ? ""
                            : error.AsString() ? std::string(error.StringOrEmpty())
                                               : error.Serialize();
  for (std::string_view rest = words; !rest.empty() && request.error.size() < kLongestError;) {
    const char32_t character = TakeCharacter(rest);
    AppendCharacter(request.error, character == 0 ? kReplacementCharacter : character);
  }
  return request;
}

}  // namespace

Result<RequestReport> ParseRequestReport(std::string_view body, Milliseconds now) {
  ConsumePrefix(body, "\xEF\xBB\xBF");
  JsonParser parser;
  const Result<Json> document = parser.Parse(body);
  if (!document) return BadReport("the body is not JSON: " + document.error().message);
  const Json entries = (*document)["requests"];
  if (!entries.IsArray()) {
    return BadReport(R"(the body should be {"requests": [{"id": ..., "status": ...}]})");
  }
  RETURN_IF_ERROR(AllowOnly(*document, {"requests", "worker"}));
  RequestReport report{std::string((*document)["worker"].StringOrEmpty())};
  Status status;
  entries.ForEachElement([&](Json entry) {
    if (!status) return;
    Result<ledger::RequestFact> request =
        report.requests.size() < kMostRequests
            ? RequestIn(entry, now)
            : BadReport(fmt::format("the limit is {} in a batch", kMostRequests));
    if (request) return report.requests.push_back(std::move(*request));
    status = Within(fmt::format("request {}", report.requests.size() + 1), request.error());
  });
  RETURN_IF_ERROR(status);
  return report;
}

}  // namespace xpuview::server
