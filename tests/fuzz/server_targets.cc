#include "base/json.h"
#include "base/moment.h"
#include "command/transcript.h"
#include "fuzz/targets.h"
#include "http/exchange.h"
#include "server/pages.h"
#include "server/request_report.h"

namespace xpuview::fuzz {
namespace {

constexpr Time kFuzzedNow = 1'800'000'000;

void FuzzRequestReport(std::string_view input) {
  const Result<server::RequestReport> report = server::ParseRequestReport(input, kFuzzedNow * 1000);
  Require(report || report.error().kind == ErrorKind::kUsage, "a bad report is the caller's fault");
  for (const ledger::RequestFact& request : report.value_or(server::RequestReport()).requests) {
    Require(request.ended.has_value() == IsFinal(request.state), "just what has ended has an end");
    Require(!request.ended || request.ended >= request.started, "it ends after it starts");
    Require(IsUtf8(request.error), "its error is cut between characters");
  }
}

void FuzzQuery(std::string_view input) {
  for (const auto& [name, value] : http::DecodeQuery(input).value_or(http::Fields())) {
    const Result<Time> time = ParseMoment(value, Zone::Parse(name).value_or(Zone()), kFuzzedNow);
    Require(!time || (*time >= kEarliestTime - 86'400 && *time <= kLatestTime + 86'400),
            "a time can be printed");
    Require(value.empty() || !server::Pages::PlaceOf(value, input),
            "a token is of another question");
  }
}

void FuzzTranscript(std::string_view input) {
  const auto read = [&](std::size_t size) {
    command::FrameReader reader;
    std::string frames;
    const auto take = [&](std::string_view word, std::string_view bytes) {
      command::AppendFrame(frames, word, bytes);
      return Status();
    };
    for (std::size_t at = 0; at < input.size(); at += size) {
      if (!reader.Feed(input.substr(at, size), take)) return frames + "garbled";
    }
    return frames;
  };
  Require(read(3) == read(input.size() + 1), "where it is split does not matter");
}

}  // namespace

Targets ServerTargets() {
  return {
      {"request-report", FuzzRequestReport}, {"query", FuzzQuery}, {"transcript", FuzzTranscript}};
}

}  // namespace xpuview::fuzz
