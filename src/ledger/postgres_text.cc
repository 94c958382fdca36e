#include "ledger/postgres_text.h"

#include <utf8proc.h>

#include <array>

#include "base/text.h"

namespace xpuview::ledger::sql {
namespace {

constexpr utf8proc_int32_t kFirstStandIn = 0x10FE00;

bool IsStandIn(utf8proc_int32_t point) { return point >> 8 == kFirstStandIn >> 8; }

// The length of the first character, or 1 with a negative point if it is none.
std::size_t ReadPoint(std::string_view text, utf8proc_int32_t& point) {
  const utf8proc_ssize_t size = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &point);
  return size > 0 ? size : 1;
}

}  // namespace

std::string ToStoredText(std::string_view bytes) {
  std::string stored;
  stored.reserve(bytes.size());
  while (!bytes.empty()) {
    utf8proc_int32_t point = -1;
    std::size_t size = ReadPoint(bytes, point);
    if (point > 0 && !IsStandIn(point)) {
      stored += bytes.substr(0, size);
    } else {
      std::array<utf8proc_uint8_t, 4> stand_in{};
      utf8proc_encode_char(kFirstStandIn + static_cast<unsigned char>(bytes[0]), stand_in.data());
      stored.append(stand_in.begin(), stand_in.end());
      size = 1;
    }
    bytes.remove_prefix(size);
  }
  return stored;
}

std::string_view FromStoredText(std::string_view stored, std::string& room) {
  if (!Contains(stored, "\xF4\x8F")) return stored;
  room.clear();
  while (!stored.empty()) {
    utf8proc_int32_t point = -1;
    const std::size_t size = ReadPoint(stored, point);
    if (IsStandIn(point)) {
      room += static_cast<char>(point - kFirstStandIn);
    } else {
      room += stored.substr(0, size);
    }
    stored.remove_prefix(size);
  }
  return room;
}

}  // namespace xpuview::ledger::sql
