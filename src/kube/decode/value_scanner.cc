#include "kube/decode/value_scanner.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "base/json.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace xpuview::kube {
namespace {

constexpr std::size_t kBlock = 64;

// Sixteen bytes, compared at once on any processor. A comparison gives all ones or zero in each.
using Lanes = signed char __attribute__((vector_size(16)));

std::uint64_t BitPerLane(Lanes lanes) {
#ifdef __SSE2__
  return static_cast<std::uint32_t>(_mm_movemask_epi8(std::bit_cast<__m128i>(lanes)));
#else
  const Lanes weights = {1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128};
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2> >(lanes & weights);
  constexpr std::uint64_t kSumIntoTopByte = 0x0101010101010101;
  return (halves[0] * kSumIntoTopByte >> 56) | (halves[1] * kSumIntoTopByte >> 56 << 8);
#endif
}

// A bit for each byte of a block.
struct Marks {
  std::uint64_t quotes = 0;
  std::uint64_t backslashes = 0;
  std::uint64_t brackets = 0;
};

Marks Mark(const char* block) {
  Marks marks;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kBlock; i += sizeof(Lanes)) {
    Lanes bytes;
    std::memcpy(&bytes, block + i, sizeof bytes);
    const Lanes folded = bytes | 0x20;  // Turns [ and ] into { and }.
    marks.quotes |= BitPerLane(bytes == '"') << i;
    marks.backslashes |= BitPerLane(bytes == '\\') << i;
    marks.brackets |= BitPerLane((folded == '{') | (folded == '}')) << i;
  }
  return marks;
}

// Each bit becomes the parity of itself and all below it: set from an opening quote to its match.
std::uint64_t RunningParity(std::uint64_t bits) {
#pragma GCC unroll 6
  for (std::size_t shift = 1; shift < kBlock; shift *= 2) bits ^= bits << shift;
  return bits;
}

bool IsBracket(char c) { return c == '{' || c == '}' || c == '[' || c == ']'; }

}  // namespace

ValueScanner::Outcome ValueScanner::Scan(std::string_view text, std::size_t& at) {
  if (!busy() && text[at] != '"' && text[at] != '{' && text[at] != '[') {
    in_word_ = true;
    ++at;
  }
  if (in_word_) {
    at = std::min(text.find_first_of(" \t\r\n,:\"{}[]", at), text.size());
    in_word_ = at == text.size();
    return in_word_ ? Outcome::kNeedsMore : Outcome::kEnded;
  }
  Outcome outcome = Outcome::kNeedsMore;
  while (outcome == Outcome::kNeedsMore && at < text.size()) {
    const bool whole_block = depth_ > 0 && !escaped_ && text.size() - at >= kBlock;
    outcome = whole_block ? ScanBlock(text, at) : ScanBytes(text, at, at + 1);
  }
  return outcome;
}

ValueScanner::Outcome ValueScanner::ScanBlock(std::string_view text, std::size_t& at) {
  const Marks marks = Mark(text.data() + at);
  if (marks.backslashes != 0) return ScanBytes(text, at, at + kBlock);
  const std::uint64_t strings = RunningParity(marks.quotes) ^ (in_string_ ? ~std::uint64_t{0} : 0);
  for (std::uint64_t left = marks.brackets & ~strings; left != 0; left &= left - 1) {
    const std::size_t bracket = at + std::countr_zero(left);
    if (const Outcome outcome = Bracket(text[bracket]); outcome != Outcome::kNeedsMore) {
      in_string_ = false;
      at = bracket + 1;
      return outcome;
    }
  }
  in_string_ = (strings >> (kBlock - 1)) != 0;
  at += kBlock;
  return Outcome::kNeedsMore;
}

ValueScanner::Outcome ValueScanner::ScanBytes(std::string_view text, std::size_t& at,
                                              std::size_t end) {
  while (at < end) {
    const char c = text[at++];
    if (escaped_) {
      escaped_ = false;
    } else if (c == '"') {
      in_string_ = !in_string_;
      if (!busy()) return Outcome::kEnded;
    } else if (in_string_) {
      escaped_ = c == '\\';
    } else if (IsBracket(c)) {
      if (const Outcome outcome = Bracket(c); outcome != Outcome::kNeedsMore) return outcome;
    }
  }
  return Outcome::kNeedsMore;
}

ValueScanner::Outcome ValueScanner::Bracket(char bracket) {
  depth_ += (bracket | 0x20) == '{' ? 1 : -1;
  if (depth_ == 0) return Outcome::kEnded;
  return depth_ > kMaxNesting ? Outcome::kTooDeep : Outcome::kNeedsMore;
}

}  // namespace xpuview::kube
