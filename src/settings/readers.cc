#include "settings/readers.h"

#include <algorithm>
#include <set>

#include "base/moment.h"
#include "base/quantity.h"
#include "base/text.h"

namespace xpuview::settings {
namespace {

constexpr std::size_t kMostEntries = 1000;

using NumberParser = std::optional<std::int64_t> (*)(std::string_view);

Reader Ranged(std::int64_t& number, NumberParser parse, std::string_view noun,
              std::string_view least, std::string_view most) {
  return [&number, parse, noun, least = std::string(least),
          most = std::string(most)](Json value) -> Status {
    std::string text;
    RETURN_IF_ERROR(Text(text)(value));
    const std::optional<std::int64_t> parsed = parse(text);
    if (!parsed || parsed < parse(least) || parsed > parse(most)) {
      return Fail("'{}' is not {} from {} to {}", Excerpt(text), noun, least, most);
    }
    number = *parsed;
    return {};
  };
}

std::optional<std::int64_t> ParseBytes(std::string_view text) {
  return Quantity::Parse(text).value_or(Quantity::Unknown()).Whole();
}

bool IsBlank(Json value) {
  return value.IsNull() || (value.AsString() && Trim(value.StringOrEmpty()).empty());
}

}  // namespace

Status ReadMapping(Json mapping, const Readers& readers, bool may_be_blank) {
  std::vector<std::string> keys;
  for (const auto& entry : readers) keys.emplace_back(entry.first);
  if (!mapping.IsObject()) return Fail("it should be a mapping with the keys {}", Join(keys, ", "));
  Status status;
  std::set<std::string_view> seen;
  mapping.ForEachMember([&](std::string_view key, Json value) {
    const auto reader = readers.find(key);
    if (!status) return;
    if (reader == readers.end()) {
      status = Fail("there is no key '{}'. The keys are: {}", Excerpt(key), Join(keys, ", "));
    } else if (!seen.insert(key).second) {
      status = Fail("{} is given twice", key);
    } else if (IsBlank(value)) {
      if (!may_be_blank) status = Fail("{} has no value", key);
    } else {
      if (const Status read = reader->second(value); !read) status = Within(key, read.error());
    }
  });
  return status;
}

Status ReadList(Json list, FunctionRef<Status(Json)> read_entry) {
  if (!list.IsArray()) return Fail("it should be a list, with a dash before each entry");
  Status status;
  std::size_t number = 0;
  list.ForEachElement([&](Json element) {
    if (!status) return;
    const Status read =
        ++number <= kMostEntries ? read_entry(element) : Fail("the limit is {}", kMostEntries);
    if (!read) status = Within(fmt::format("entry {}", number), read.error());
  });
  return status;
}

Reader Mapping(Readers readers) {
  return [readers = std::move(readers)](Json value) { return ReadMapping(value, readers); };
}

Reader Text(std::string& text, TextCheck check) {
  return [&text, check](Json value) -> Status {
    if (value.IsArray() || value.IsObject()) return Fail("it should be text");
    text = value.AsString() ? std::string(Trim(value.StringOrEmpty())) : value.Serialize();
    return check != nullptr ? check(text) : Status();
  };
}

Reader Texts(std::vector<std::string>& texts, TextCheck check) {
  return [&texts, check](Json list) {
    return ReadList(list, [&](Json value) -> Status {
      if (IsBlank(value)) return Fail("it has no value");
      return Text(texts.emplace_back(), check)(value);
    });
  };
}

Reader Flag(bool& flag) {
  return [&flag](Json value) -> Status {
    flag = value.AsBool().value_or(false);
    return value.AsBool() ? Status() : Fail("it should be true or false");
  };
}

Reader WholeNumber(std::int64_t& number, std::int64_t least, std::int64_t most) {
  return Ranged(number, ParseInt, "a whole number", std::to_string(least), std::to_string(most));
}

Reader Span(Time& seconds, std::string_view least, std::string_view most) {
  return Ranged(seconds, ParseSpan, "a length of time, with its unit,", least, most);
}

Reader Size(std::int64_t& bytes, std::string_view least, std::string_view most) {
  return Ranged(bytes, ParseBytes, "a size", least, most);
}

bool IsMadeOf(std::string_view text, std::string_view marks) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [&](char c) {
    return IsLetter(c) || IsDigit(c) || marks.find(c) != std::string_view::npos;
  });
}

}  // namespace xpuview::settings
