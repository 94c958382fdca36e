#include "net/url.h"

#include <curl/curl.h>

#include <memory>

#include "base/text.h"

namespace xpuview::net {
namespace {

using Parsed = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;

// Null unless it is a URL.
Parsed ParseWithCurl(const std::string& text) {
  Parsed parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME) != 0) {
    parsed.reset();
  }
  return parsed;
}

std::string PartOf(const Parsed& parsed, CURLUPart which, unsigned flags = CURLU_DEFAULT_PORT) {
  char* value = nullptr;
  if (!parsed || curl_url_get(parsed.get(), which, &value, flags) != 0) return {};
  std::string copy = value;
  curl_free(value);
  return copy;
}

}  // namespace

Result<Url> Url::Parse(const std::string& text) {
  const Parsed parsed = ParseWithCurl(text);
  if (!parsed) return Fail("it is not a URL such as https://host:6443");
  Url url{PartOf(parsed, CURLUPART_SCHEME), PartOf(parsed, CURLUPART_HOST),
          PartOf(parsed, CURLUPART_PORT), PartOf(parsed, CURLUPART_PATH)};
  while (url.path.ends_with('/')) url.path.pop_back();
  return url;
}

std::string UserInfoOf(const std::string& text) {
  const Parsed parsed = ParseWithCurl(text);
  const std::string password = PartOf(parsed, CURLUPART_PASSWORD, CURLU_URLDECODE);
  return PartOf(parsed, CURLUPART_USER, CURLU_URLDECODE) + (password.empty() ? "" : ":") + password;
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
