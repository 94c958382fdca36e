#include "net/url.h"

#include <curl/curl.h>

#include <memory>

#include "base/text.h"

namespace xpuview::net {

Result<Url> Url::Parse(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME) != 0) {
    return Fail("it is not a URL such as https://host:6443");
  }
  const auto part = [&](CURLUPart which) {
    char* value = nullptr;
    if (curl_url_get(parsed.get(), which, &value, CURLU_DEFAULT_PORT) != 0) return std::string();
    std::string copy = value;
    curl_free(value);
    return copy;
  };
  Url url{part(CURLUPART_SCHEME), part(CURLUPART_HOST), part(CURLUPART_PORT), part(CURLUPART_PATH)};
  while (url.path.ends_with('/')) url.path.pop_back();
  return url;
}

std::string PercentEncode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    if (IsLetter(c) || IsDigit(c) || c == '-' || c == '.' || c == '_' || c == '~') {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

}  // namespace xpuview::net
