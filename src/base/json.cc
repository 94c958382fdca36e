#include "base/json.h"

#include <simdjson.h>

#include <bit>
#include <cmath>

#include "base/json_syntax.h"
#include "base/text.h"

namespace xpuview {
namespace {

using Element = simdjson::dom::element;
using ElementType = simdjson::dom::element_type;

static_assert(JsonParser::kPadding >= simdjson::SIMDJSON_PADDING);

}  // namespace

Json::Type Json::type() const {
  if (handle_ == Handle{}) return Type::kNull;
  const auto element = std::bit_cast<Element>(handle_);
  if (element.is_string()) return Type::kString;
  if (element.is_object()) return Type::kObject;
  if (element.is_array()) return Type::kArray;
  if (element.is_bool()) return Type::kBool;
  return element.is_null() ? Type::kNull : Type::kNumber;
}

Json Json::operator[](std::string_view key) const {
  Element member;
  if (!IsObject() || std::bit_cast<Element>(handle_).at_key(key).get(member) != 0) return {};
  return Json(std::bit_cast<Handle>(member));
}

void Json::ForEachMember(FunctionRef<void(std::string_view, Json)> visit) const {
  if (!IsObject()) return;
  const simdjson::dom::object object = std::bit_cast<Element>(handle_).get_object().value_unsafe();
  for (const auto member : object) visit(member.key, Json(std::bit_cast<Handle>(member.value)));
}

void Json::ForEachElement(FunctionRef<void(Json)> visit) const {
  if (!IsArray()) return;
  const simdjson::dom::array array = std::bit_cast<Element>(handle_).get_array().value_unsafe();
  for (const Element element : array) visit(Json(std::bit_cast<Handle>(element)));
}

std::optional<std::string_view> Json::AsString() const {
  if (type() != Type::kString) return std::nullopt;
  return std::bit_cast<Element>(handle_).get_string().value_unsafe();
}

std::optional<double> Json::AsDouble() const {
  if (type() != Type::kNumber) return ParseDouble(StringOrEmpty());
  return std::bit_cast<Element>(handle_).get_double().value_unsafe();
}

std::optional<std::int64_t> Json::AsInt() const {
  if (type() == Type::kNumber && std::bit_cast<Element>(handle_).type() == ElementType::INT64) {
    return std::bit_cast<Element>(handle_).get_int64().value_unsafe();
  }
  if (const auto spelt = ParseInt(StringOrEmpty())) return spelt;
  // Some tools write 2 back as 2.0.
  constexpr double kLargestExact = 9e15;
  const std::optional<double> number = AsDouble();
  if (!number || std::abs(*number) > kLargestExact || std::trunc(*number) != *number) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(*number);
}

std::optional<bool> Json::AsBool() const {
  if (type() == Type::kBool) return std::bit_cast<Element>(handle_).get_bool().value_unsafe();
  const std::string word = Lowercase(StringOrEmpty());
  if (word == "true" || word == "yes" || word == "y" || word == "on") return true;
  if (word == "false" || word == "no" || word == "n" || word == "off") return false;
  return std::nullopt;
}

std::string Json::Serialize() const {
  return IsNull() ? "null" : simdjson::minify(std::bit_cast<Element>(handle_));
}

struct JsonParser::State {
  simdjson::dom::parser parser;
};

JsonParser::JsonParser() : state_(std::make_unique<State>()) {}
JsonParser::~JsonParser() = default;

Result<Json> JsonParser::Parse(std::string_view text, bool padded) {
  if (text.empty()) return Fail("the text is empty");
  Element root;
  simdjson::error_code error =
      state_->parser.parse(text.data(), text.size(), /*realloc_if_needed=*/!padded).get(root);
  if (error != simdjson::SUCCESS && !FindSyntaxFault(text)) {
    error = state_->parser.parse(WithoutOddValues(text)).get(root);
  }
  if (error != simdjson::SUCCESS) return Fail("{}", simdjson::error_message(error));
  return Json(std::bit_cast<Json::Handle>(root));
}

bool IsUtf8(std::string_view text) {
  return text.empty() || simdjson::validate_utf8(text.data(), text.size());
}

}  // namespace xpuview
