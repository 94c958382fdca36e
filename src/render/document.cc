#include "render/document.h"

#include <algorithm>

#include "base/json_syntax.h"
#include "base/text.h"

namespace xpuview::render {
namespace {

// How many elements or members it has.
std::size_t SizeOf(const Datum& datum) {
  if (const auto* list = datum.As<Datum::List>()) return list->size;
  const auto* object = datum.As<Datum::Object>();
  return object != nullptr ? object->size() : 0;
}

// A scalar or an empty collection, which YAML spells as JSON does.
void AppendLeaf(std::string& out, const Datum& datum) {
  if (const auto* text = datum.As<std::string>()) {
    AppendJsonString(out, *text);
  } else if (datum.As<Datum::List>() != nullptr) {
    out += "[]";
  } else if (datum.As<Datum::Object>() != nullptr) {
    out += "{}";
  } else {
    out += datum.IsNull() ? "null" : datum.Text();
  }
}

void AppendJson(std::string& out, const Datum& datum, std::size_t indent, std::size_t margin) {
  const std::size_t size = SizeOf(datum);
  if (size == 0) return AppendLeaf(out, datum);
  const auto new_line = [&](std::size_t spaces) {
    if (indent > 0) out.append(1, '\n').append(spaces, ' ');
  };
  const auto* object = datum.As<Datum::Object>();
  out += object != nullptr ? '{' : '[';
  for (std::size_t i = 0; i < size; ++i) {
    if (i > 0) out += ',';
    new_line(margin + indent);
    if (object != nullptr) {
      AppendJsonString(out, (*object)[i].key);
      out += indent > 0 ? ": " : ":";
      AppendJson(out, (*object)[i].value, indent, margin + indent);
    } else {
      AppendJson(out, datum.As<Datum::List>()->at(i), indent, margin + indent);
    }
  }
  new_line(margin);
  out += object != nullptr ? '}' : ']';
}

// Whether every YAML reader takes the text, unquoted, for this very string.
bool IsPlainYaml(std::string_view text) {
  if (text.empty() || !IsLetter(text.front()) || text.back() == ' ') return false;
  if (!std::all_of(text.begin(), text.end(), [](char c) {
        return IsLetter(c) || IsDigit(c) || Contains("-_./ ", std::string_view(&c, 1));
      })) {
    return false;
  }
  return !Contains(" y n yes no on off true false null ", ' ' + Lowercase(text) + ' ');
}

void AppendYamlText(std::string& out, std::string_view text) {
  if (IsPlainYaml(text)) {
    out += text;
  } else {
    AppendJsonString(out, text);
  }
}

// Starts where the line has got to, which is at `margin` for a collection.
void AppendYaml(std::string& out, const Datum& datum, std::size_t margin) {
  const std::size_t size = SizeOf(datum);
  if (const auto* text = datum.As<std::string>()) {
    AppendYamlText(out, *text);
  } else if (size == 0) {
    AppendLeaf(out, datum);
  }
  if (size == 0) out += '\n';
  for (std::size_t i = 0; i < size; ++i) {
    if (i > 0) out.append(margin, ' ');
    if (const auto* list = datum.As<Datum::List>()) {
      out += "- ";
      AppendYaml(out, list->at(i), margin + 2);
      continue;
    }
    const auto& [key, value] = (*datum.As<Datum::Object>())[i];
    const std::size_t inner = value.As<Datum::List>() != nullptr ? margin : margin + 2;
    AppendYamlText(out, key);
    out += SizeOf(value) == 0 ? ": " : ":\n" + std::string(inner, ' ');
    AppendYaml(out, value, inner);
  }
}

}  // namespace

std::string ToJson(const Datum& datum, int indent) {
  std::string out;
  AppendJson(out, datum, indent, 0);
  return out;
}

std::string ToYaml(const Datum& datum) {
  std::string out;
  AppendYaml(out, datum, 0);
  return out;
}

}  // namespace xpuview::render
