#include "ledger/digest.h"

#include <openssl/evp.h>

#include <array>

#include "base/hex.h"

namespace xpuview::ledger {

std::string HexDigestOf(std::string_view text) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_sha256(), nullptr);
  return Hex(std::span(digest).first(16));
}

}  // namespace xpuview::ledger
