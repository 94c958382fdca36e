#include "wire/echo.h"

#include "wire/codec.h"
#include "wire/saved_host.h"

namespace xpuview::wire {
namespace {

struct SentEcho {
  std::string host;  // As a snapshot has it.
  std::vector<std::string> unchanged;
  Milliseconds silence = 0;
  std::vector<PeakSeries> history;

  static void ForEachField(auto& it, const auto& field) {
    field("host", it.host);
    field("unchanged", it.unchanged);
    field("silence", it.silence);
    field("history", it.history);
  }
};

struct SentPage {
  std::int64_t revision = 0;
  std::vector<SentEcho> echoes;
  bool is_last = false;

  static void ForEachField(auto& it, const auto& field) {
    field("revision", it.revision);
    field("echoes", it.echoes);
    field("isLast", it.is_last);
  }
};

}  // namespace

std::string EncodeEchoes(const EchoPage& page) {
  SentPage sent{page.revision, {}, page.is_last};
  for (const Echo& echo : page.echoes) {
    sent.echoes.push_back({EncodeHost(echo.host), echo.unchanged, echo.silence, echo.history});
  }
  return Encode(sent);
}

Result<EchoPage> DecodeEchoes(std::string_view text) {
  JsonParser parser;
  ASSIGN_OR_RETURN(const Json whole, parser.Parse(text));
  ASSIGN_OR_RETURN(SentPage sent, Decode<SentPage>(whole));
  EchoPage page{sent.revision, {}, sent.is_last};
  for (SentEcho& echo : sent.echoes) {
    ASSIGN_OR_RETURN(const Json item, parser.Parse(echo.host));
    ASSIGN_OR_RETURN(Host host, DecodeHost(item));
    page.echoes.push_back(
        {std::move(host), std::move(echo.unchanged), echo.silence, std::move(echo.history)});
  }
  return page;
}

}  // namespace xpuview::wire
