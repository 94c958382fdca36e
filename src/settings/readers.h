// The pieces from which each part of the settings is read. A reader stores into the variable that
// it was made with, which must outlive it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/result.h"
#include "base/time.h"

namespace xpuview::settings {

using Reader = std::function<Status(Json)>;
using Readers = std::map<std::string_view, Reader>;
using TextCheck = Status (*)(const std::string& text);

// Refuses a key that has no reader, which is more likely misspelt than meant to be ignored.
Status ReadMapping(Json mapping, const Readers& readers, bool may_be_blank = false);
Status ReadList(Json list, FunctionRef<Status(Json)> read_entry);

Reader Mapping(Readers readers);
Reader Text(std::string& text, TextCheck check = nullptr);
Reader Texts(std::vector<std::string>& texts, TextCheck check = nullptr);
Reader Flag(bool& flag);
Reader WholeNumber(std::int64_t& number, std::int64_t least, std::int64_t most);
// The bounds are written as the value is: 15s or 400d, and 4Ki or 1Gi.
Reader Span(Time& seconds, std::string_view least, std::string_view most);
Reader Size(std::int64_t& bytes, std::string_view least, std::string_view most);

template <typename Entry>
Reader List(std::vector<Entry>& entries, Result<Entry> (*read)(Json)) {
  return [&entries, read](Json list) {
    return ReadList(list, [&](Json element) -> Status {
      ASSIGN_OR_RETURN(Entry entry, read(element));
      entries.push_back(std::move(entry));
      return {};
    });
  };
}

// Whether there is text, and all of it is letters, digits and the given marks.
bool IsMadeOf(std::string_view text, std::string_view marks);

}  // namespace xpuview::settings
