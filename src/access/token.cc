#include "access/token.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <algorithm>
#include <cstdlib>

#include "access/cookie.h"
#include "access/refusals.h"
#include "base/json.h"
#include "base/text.h"

namespace xpuview::access {
namespace {

// The `exp` claim of a JWT.
std::optional<Time> ExpiryOf(std::string_view token) {
  const std::vector<std::string_view> parts = Split(token, '.');
  if (parts.size() != 3) return std::nullopt;
  std::string encoded(parts[1]);
  std::replace(encoded.begin(), encoded.end(), '-', '+');
  std::replace(encoded.begin(), encoded.end(), '_', '/');
  encoded.append((4 - encoded.size() % 4) % 4, '=');
  std::string claims(encoded.size(), '\0');
  EVP_DecodeBlock(reinterpret_cast<unsigned char*>(claims.data()),
                  reinterpret_cast<const unsigned char*>(encoded.data()),
                  static_cast<int>(encoded.size()));
  JsonParser parser;
  const Json json =
      parser.Parse(std::string_view(claims).substr(0, claims.find('\0'))).value_or(Json());
  const std::optional<double> expiry = json["exp"].AsDouble();
  if (!expiry) return std::nullopt;
  return static_cast<Time>(std::clamp(*expiry, 0.0, static_cast<double>(kLatestTime)));
}

}  // namespace

Admitted<std::optional<Token>> TokenOf(const http::Request& request) {
  const std::vector<std::string_view> values = request.Headers("authorization");
  if (values.empty()) {
    const std::optional<std::string> secret = UnsealToken(request);
    if (!secret) return std::nullopt;
    return Token{*secret, Digest(*secret), ExpiryOf(*secret), request.peer};
  }
  if (values.size() > 1) return Malformed("the Authorization header is repeated");
  constexpr std::string_view kScheme = "bearer ";
  const bool is_bearer = Lowercase(values[0].substr(0, kScheme.size())) == kScheme;
  const std::string_view secret = is_bearer ? Trim(values[0].substr(kScheme.size())) : "";
  const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
  if (secret.empty() || !std::all_of(secret.begin(), secret.end(), is_visible)) {
    return Unauthorized("the Authorization header is not `Bearer` and a Kubernetes token");
  }
  return Token{std::string(secret), Digest(secret), ExpiryOf(secret), request.peer};
}

std::string Digest(std::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  // To go on would be to give all callers one digest.
  if (SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
             reinterpret_cast<unsigned char*>(digest.data())) == nullptr) {
    std::abort();
  }
  return digest;
}

}  // namespace xpuview::access
