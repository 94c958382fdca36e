#include "access/cookie.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <memory>

#include "access/token.h"
#include "base/hex.h"
#include "base/text.h"

namespace xpuview::access {
namespace {

// A browser keeps 4 KiB in one cookie, and a token with many groups is longer.
constexpr std::size_t kCookieBytes = 3600;
constexpr std::size_t kMostCookies = 4;
constexpr int kKeyBytes = 32;
constexpr int kTagBytes = 16;

unsigned char* BytesOf(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string ToBase64(std::string bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(BytesOf(text), BytesOf(bytes), static_cast<int>(bytes.size())));
  return text;
}

// Empty for other text.
std::string FromBase64(std::string text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(BytesOf(bytes), BytesOf(text), static_cast<int>(text.size()));
  const int padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  bytes.resize(std::max(0, size - padding));
  return bytes;
}

// AES-GCM, in place. A key seals one token, so the nonce can be fixed.
bool Cipher(bool seals, std::string key, std::string& text, std::string& tag) {
  constexpr std::array<unsigned char, 12> kNonce{};
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> owner(EVP_CIPHER_CTX_new(),
                                                                         EVP_CIPHER_CTX_free);
  EVP_CIPHER_CTX* context = owner.get();
  int size = 0;
  return context != nullptr && key.size() == kKeyBytes &&
         EVP_CipherInit(context, EVP_aes_256_gcm(), BytesOf(key), kNonce.data(), seals ? 1 : 0) ==
             1 &&
         EVP_CipherUpdate(context, BytesOf(text), &size, BytesOf(text),
                          static_cast<int>(text.size())) == 1 &&
         (seals ||
          EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, kTagBytes, tag.data()) == 1) &&
         EVP_CipherFinal_ex(context, BytesOf(text), &size) == 1 &&
         (!seals || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, kTagBytes, tag.data()) == 1);
}

// After the key, so that the consoles of several servers on one host keep apart.
std::string CookieStem(std::string_view key) {
  constexpr std::size_t kMarkBytes = 4;
  return "xpuview-" + Hex(Digest(key).substr(0, kMarkBytes)) + '-';
}

std::string_view CookieOf(const http::Request& request, const std::string& name) {
  for (const std::string_view header : request.Headers("cookie")) {
    for (const std::string_view pair : Split(header, ';')) {
      if (std::string_view value = Trim(pair); ConsumePrefix(value, name + '=')) return value;
    }
  }
  return {};
}

std::string Attributes(const http::Request& request, std::string_view base_path) {
  // A proxy may have ended TLS.
  const bool is_secure =
      request.is_secure || request.Header("origin").value_or("").starts_with("https://");
  return fmt::format("Path={}/v1; HttpOnly; SameSite=Strict{}", base_path,
                     is_secure ? "; Secure" : "");
}

}  // namespace

Result<SealedToken> SealToken(std::string_view token, const http::Request& request,
                              std::string_view base_path) {
  constexpr std::size_t kLongest = kCookieBytes * kMostCookies / 4 * 3 - kTagBytes;
  if (token.size() > kLongest) {
    return FailAs(ErrorKind::kUsage, "a browser can keep a token of {} bytes at most", kLongest);
  }
  std::string key(kKeyBytes, '\0');
  std::string text(token);
  std::string tag(kTagBytes, '\0');
  if (RAND_bytes(BytesOf(key), kKeyBytes) != 1 || !Cipher(/*seals=*/true, key, text, tag)) {
    return Fail("the token could not be encrypted");
  }
  SealedToken sealed{ToBase64(key), ForgetToken(request, base_path)};
  text = ToBase64(tag + text);
  for (std::size_t part = 0; part * kCookieBytes < text.size(); ++part) {
    sealed.cookies.emplace_back("Set-Cookie",
                                fmt::format("{}{}={}; {}", CookieStem(sealed.key), part,
                                            text.substr(part * kCookieBytes, kCookieBytes),
                                            Attributes(request, base_path)));
  }
  return sealed;
}

http::Fields ForgetToken(const http::Request& request, std::string_view base_path) {
  const std::string stem = CookieStem(request.Header(kConsoleHeader).value_or(""));
  http::Fields headers;
  for (std::size_t part = 0; part < kMostCookies; ++part) {
    const std::string name = stem + std::to_string(part);
    if (CookieOf(request, name).empty()) continue;
    headers.emplace_back("Set-Cookie",
                         fmt::format("{}=; Max-Age=0; {}", name, Attributes(request, base_path)));
  }
  return headers;
}

std::optional<std::string> UnsealToken(const http::Request& request) {
  const std::optional<std::string_view> key = request.Header(kConsoleHeader);
  if (!key) return std::nullopt;
  const std::string stem = CookieStem(*key);
  std::string text;
  for (std::size_t part = 0; part < kMostCookies; ++part) {
    text += CookieOf(request, stem + std::to_string(part));
  }
  text = FromBase64(std::move(text));
  if (text.size() <= kTagBytes) return std::nullopt;
  std::string tag = text.substr(0, kTagBytes);
  text.erase(0, kTagBytes);
  if (!Cipher(/*seals=*/false, FromBase64(std::string(*key)), text, tag)) return std::nullopt;
  return text;
}

}  // namespace xpuview::access
