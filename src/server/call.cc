#include "server/call.h"

#include <algorithm>
#include <set>

#include "base/log.h"
#include "base/text.h"
#include "http/gzip.h"
#include "render/document.h"
#include "render/job_status.h"

namespace xpuview::server {
namespace {

access::Refusal RefusalFor(const Error& error) {
  switch (error.kind) {
    case ErrorKind::kUsage:
    case ErrorKind::kBadInput:
      return {400, "bad-request", error.message};
    case ErrorKind::kForbidden:
      return {403, "forbidden", error.message};
    case ErrorKind::kNotFound:
      return {404, "not-found", error.message};
    case ErrorKind::kAmbiguous:
      return {409, "ambiguous", error.message};
    case ErrorKind::kExpired:
      return {410, "expired", error.message};
    case ErrorKind::kNotReady:
    case ErrorKind::kStopped:
      return {503, "unavailable", error.message, {{"Retry-After", "1"}}};
    case ErrorKind::kNoSpace:
      return {507, "no-space", error.message};
    case ErrorKind::kFailed:
      break;
  }
  return {500, "failed", error.message};
}

}  // namespace

std::optional<std::string_view> Call::Parameter(std::string_view name) const {
  std::optional<std::string_view> found;
  for (const auto& [key, value] : parameters) {
    if (key == name) found = value;
  }
  return found;
}

Status Call::AllowOnly(const std::vector<std::string>& names,
                       const std::vector<std::string>& repeatable) const {
  std::set<std::string_view> given;
  for (const auto& [key, value] : parameters) {
    if (std::count(names.begin(), names.end(), key) == 0) {
      return FailAs(ErrorKind::kUsage, "there is no parameter '{}' here. {}", Excerpt(key),
                    names.empty() ? "There are none" : "There are: " + Join(names, ", "));
    }
    if (!given.insert(key).second && std::count(repeatable.begin(), repeatable.end(), key) == 0) {
      return FailAs(ErrorKind::kUsage, "the parameter '{}' can be given only once", key);
    }
  }
  return {};
}

ledger::Sight Call::Sight() {
  const auto sees = [this](std::string_view namespace_name) {
    if (const auto known = seen_.find(namespace_name); known != seen_.end()) return known->second;
    if (refusal_) return false;
    const access::Admitted<bool> answer = caller->SeesPods(namespace_name);
    if (!answer) refusal_ = answer.error();
    return seen_[std::string(namespace_name)] = answer.value_or(false);
  };
  return sees("") ? ledger::Sight() : sees;
}

Status Call::ReviewAgain() {
  seen_.clear();
  const access::Admitted<void> renewed = caller->Renew();
  return renewed ? Status() : Refused(renewed.error());
}

Failure Call::Refused(access::Refusal refusal) {
  refusal_ = std::move(refusal);
  return Failure(RequireNoDoubt().error());
}

Status Call::RequireNoDoubt() const {
  if (!refusal_) return {};
  return FailAs(refusal_->status == 503 ? ErrorKind::kNotReady : ErrorKind::kForbidden, "{}",
                refusal_->message);
}

http::Response Call::Head(int status, std::string_view type) {
  has_begun_ = true;
  ++counts_[status];
  http::Response head{status, std::move(headers)};
  if (!type.empty()) head.headers.emplace_back("Content-Type", type);
  if (std::none_of(head.headers.begin(), head.headers.end(),
                   [](const auto& header) { return header.first == "Cache-Control"; })) {
    head.headers.emplace_back("Cache-Control", "no-store");
  }
  head.headers.emplace_back("X-Content-Type-Options", "nosniff");
  return head;
}

void Call::Reply(int status, std::string_view type, std::string body) {
  http::Response response = Head(status, type);
  response.body = std::move(body);
  if (compresses) http::CompressFor(request(), response);
  exchange_->Reply(std::move(response));
}

void Call::ReplyJson(int status, const render::Datum& body) {
  Reply(status, kJsonType, render::ToJson(body, 0) + '\n');
}

void Call::BeginStream(std::string_view type) {
  // Or nginx would hold the pieces back.
  headers.emplace_back("X-Accel-Buffering", "no");
  exchange_->Begin(Head(200, type));
}

void Call::Refuse(const Error& error) {
  if (has_begun_) return;
  const access::Refusal refusal = refusal_ ? *refusal_ : RefusalFor(error);
  if (refusal.status == 500 || refusal.status == 507) {
    Log(Level::kError, "a request failed",
        {{"path", Excerpt(request().path)}, {"detail", refusal.message}});
  }
  headers.insert(headers.end(), refusal.headers.begin(), refusal.headers.end());
  render::Datum::Object body = {
      {"error", render::Datum::Object{{"code", refusal.code}, {"message", refusal.message}}}};
  if (!candidates_.empty() && !refusal_) {
    body.push_back({"candidates", render::Datum::Each(candidates_, render::CandidateDatum)});
  }
  ReplyJson(refusal.status, body);
}

}  // namespace xpuview::server
