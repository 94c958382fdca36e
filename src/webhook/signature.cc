#include "webhook/signature.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace xpuview::webhook {
namespace {

constexpr std::size_t kLeastKeyBytes = 24;
constexpr std::size_t kMostKeys = 16;

const unsigned char* BytesOf(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

// The padding may be left out.
std::optional<std::string> FromBase64(std::string_view text) {
  if (!ConsumeSuffix(text, "==")) ConsumeSuffix(text, "=");
  const auto is_digit = [](char c) { return IsLetter(c) || IsDigit(c) || c == '+' || c == '/'; };
  if (text.size() % 4 == 1 || !std::all_of(text.begin(), text.end(), is_digit)) return std::nullopt;
  std::string padded(text);
  padded.resize((text.size() + 3) / 4 * 4, '=');
  std::string bytes(padded.size(), '\0');
  if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()), BytesOf(padded),
                      static_cast<int>(padded.size())) < 0) {
    return std::nullopt;
  }
  bytes.resize(text.size() * 3 / 4);
  return bytes;
}

Result<std::string> ParseSecret(std::string_view line) {
  if (!ConsumePrefix(line, "whsec_")) return Fail("it does not start with whsec_");
  std::optional<std::string> key = FromBase64(line);
  if (!key) return Fail("what follows whsec_ is not base64");
  if (key->size() >= kLeastKeyBytes) return std::move(*key);
  return Fail("it has {}, and a secret needs {}", Plural(key->size(), "byte"), kLeastKeyBytes);
}

}  // namespace

Result<Keys> ParseSecrets(std::string_view text) {
  constexpr std::string_view kAdvice = "Make one with: echo whsec_$(openssl rand -base64 32)";
  Keys keys;
  std::size_t number = 0;
  for (const std::string_view line : Split(text, '\n')) {
    ++number;
    if (Trim(line).empty()) continue;
    Result<std::string> key = ParseSecret(Trim(line));
    if (!key) return Fail("line {}: {}. {}", number, key.error().message, kAdvice);
    keys.push_back(std::move(*key));
  }
  if (keys.empty()) return Fail("it has no secret. {}", kAdvice);
  if (keys.size() > kMostKeys) return Fail("it has more than {} secrets", kMostKeys);
  return keys;
}

std::string Sign(const Keys& keys, std::string_view id, Time timestamp, std::string_view body) {
  const std::string content = fmt::format("{}.{}.{}", id, timestamp, body);
  std::vector<std::string> signatures;
  for (const std::string& key : keys) {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned size = 0;
    HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), BytesOf(content), content.size(),
         digest.data(), &size);
    signatures.push_back("v1," + Base64({reinterpret_cast<const char*>(digest.data()), size}));
  }
  return Join(signatures, " ");
}

std::string Base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), BytesOf(bytes),
                              static_cast<int>(bytes.size())));
  return text;
}

}  // namespace xpuview::webhook
