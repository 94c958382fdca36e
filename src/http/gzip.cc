#include "http/gzip.h"

#include <zlib.h>

#include <algorithm>

#include "base/text.h"

namespace xpuview::http {
namespace {

bool TakesGzip(const Request& request) {
  const std::string codings = Lowercase(request.Header("accept-encoding").value_or(""));
  const std::vector<std::string_view> offers = Split(codings, ',');
  return std::any_of(offers.begin(), offers.end(), [](std::string_view offer) {
    const std::size_t equals = offer.find('=');
    return Trim(offer.substr(0, offer.find(';'))) == "gzip" &&
           (equals == std::string_view::npos || ParseDouble(Trim(offer.substr(equals + 1))) > 0);
  });
}

}  // namespace

void CompressFor(const Request& request, Response& response) {
  constexpr std::size_t kLeast = 1024;
  constexpr std::size_t kMost = std::size_t{1} << 30;
  constexpr int kGzipWindow = MAX_WBITS + 16;
  constexpr int kUsualMemory = 8;
  std::string& body = response.body;
  if (body.size() < kLeast || body.size() > kMost) return;
  response.headers.emplace_back("Vary", "Accept-Encoding");
  z_stream stream{};
  if (!TakesGzip(request) || deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow,
                                          kUsualMemory, Z_DEFAULT_STRATEGY) != Z_OK) {
    return;
  }
  std::string packed(deflateBound(&stream, body.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(body.data());
  stream.avail_in = static_cast<uInt>(body.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  const bool is_whole = deflate(&stream, Z_FINISH) == Z_STREAM_END;
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (!is_whole) return;
  body = std::move(packed);
  response.headers.emplace_back("Content-Encoding", "gzip");
}

}  // namespace xpuview::http
