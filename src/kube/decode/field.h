#pragma once

#include <cstdint>
#include <forward_list>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <string>
#include <string_view>

#include "base/json.h"
#include "base/string_map.h"
#include "base/time.h"
#include "model/resources.h"

namespace xpuview::kube {

// What the fields of one object share while it is decoded.
struct DecodeNotes {
  // What the object is said to be. Versions differ in their field numbers.
  std::string_view api_version;
  std::string_view kind;

  std::string flaw;                             // The first value that could not be read.
  int shape_flaws = 0;                          // How many values had the wrong type.
  int entries = 0;                              // Of the lists and maps that were read.
  std::forward_list<std::string> spelt_values;  // Backs the Text() of JSON numbers.

  void Flag(std::string problem) {
    if (flaw.empty()) flaw = std::move(problem);
  }
};

// One value of a Kubernetes object, in protobuf or JSON, so that each kind has one decoder.
//
// A value of the wrong type reads as empty and is flagged in the notes. Broken protobuf framing
// throws protozero::exception. Views last as long as the input and the notes.
class Field {
 public:
  Field(std::string_view message, DecodeNotes& notes) : notes_(&notes), bytes_(message) {}
  Field(Json json, DecodeNotes& notes) : notes_(&notes), wire_(Wire::kJson), json_(json) {}

  // Whether this is the field with that protobuf number and JSON name.
  bool Is(std::uint32_t number, std::string_view name) const {
    if (wire_ == Wire::kJson) return name_ == name;
    if (number_ != number) return false;
    name_ = name;
    return true;
  }
  // For the names that JSON has in another API group's form of the same object.
  bool IsJsonOnly(std::string_view name) const { return wire_ == Wire::kJson && name_ == name; }

  std::string_view Text() const { return wire_ == Wire::kBytes ? bytes_ : ConvertToText(); }
  std::int32_t Int() const;
  std::int64_t Int64() const;
  bool Bool() const;
  // Unknown, and flagged, unless it is a quantity of zero or more. `name` is what it is of.
  Quantity Amount(std::string_view name) const;
  std::optional<Time> Timestamp() const;

  // Visits the fields of a message. JSON's nulls are left out, as if absent.
  template <typename Visit>
  void ForEachField(const Visit& visit) const;
  // Visits the elements that this occurrence of a repeated field holds.
  template <typename Visit>
  void ForEachElement(const Visit& visit) const;
  // Visits, as (key, Field), the entries that this occurrence of a map holds.
  template <typename Visit>
  void ForEachEntry(const Visit& visit) const;

  // The text of one field of this message.
  std::string_view TextOf(std::uint32_t number, std::string_view name) const;
  // Adds this occurrence of a map of quantities. An amount that cannot be read becomes unknown.
  void ReadResources(Resources& resources) const;
  // Add this occurrence of a list, or of a map, of text.
  void ReadTexts(std::vector<std::string>& texts) const;
  void ReadTexts(std::vector<StringMap::Entry>& entries) const;

  std::string_view JsonName() const { return IsJson() ? name_ : std::string_view(); }
  bool IsJson() const { return wire_ == Wire::kJson; }
  DecodeNotes& notes() const { return *notes_; }
  // The same value, for a reading whose flaws are not the object's.
  Field WithNotes(DecodeNotes& notes) const {
    Field same = *this;
    same.notes_ = &notes;
    return same;
  }

 private:
  enum class Wire : std::uint8_t { kBytes, kVarint, kJson };

  Field Child(std::string_view name, Json json) const {
    Field child(json, *notes_);
    child.name_ = name;
    return child;
  }
  std::string_view ConvertToText() const;
  void FlagShape(std::string_view expected) const;
  // Counts one more entry of a list or map, and returns whether the object may have so many.
  bool AdmitEntry() const;

  DecodeNotes* notes_;
  Wire wire_ = Wire::kBytes;
  std::uint32_t number_ = 0;
  mutable std::string_view name_;  // Protobuf has none until Is() supplies it.
  std::string_view bytes_;
  std::uint64_t varint_ = 0;
  Json json_;
};

template <typename Visit>
void Field::ForEachField(const Visit& visit) const {
  if (wire_ == Wire::kJson && json_.IsObject()) {
    json_.ForEachMember([&](std::string_view name, Json value) {
      if (!value.IsNull()) visit(Child(name, value));
    });
    return;
  }
  if (wire_ != Wire::kBytes) return FlagShape("an object");
  for (protozero::pbf_reader reader(bytes_.data(), bytes_.size()); reader.next();) {
    Field field(std::string_view(), *notes_);
    field.number_ = reader.tag();
    if (reader.wire_type() == protozero::pbf_wire_type::length_delimited) {
      const protozero::data_view view = reader.get_view();
      field.bytes_ = {view.data(), view.size()};
    } else if (reader.wire_type() == protozero::pbf_wire_type::varint) {
      field.wire_ = Wire::kVarint;
      field.varint_ = reader.get_uint64();
    } else {
      reader.skip();
      continue;
    }
    visit(field);
  }
}

template <typename Visit>
void Field::ForEachElement(const Visit& visit) const {
  if (wire_ != Wire::kJson) return AdmitEntry() ? visit(*this) : void();
  if (!json_.IsArray()) return FlagShape("a list");
  json_.ForEachElement([&](Json element) {
    if (AdmitEntry()) visit(Child(name_, element));
  });
}

template <typename Visit>
void Field::ForEachEntry(const Visit& visit) const {
  if (wire_ == Wire::kJson) {
    if (!json_.IsObject()) return FlagShape("a map");
    json_.ForEachMember([&](std::string_view key, Json value) {
      if (AdmitEntry()) visit(key, Child(key, value));
    });
    return;
  }
  std::string_view key;
  Field value(std::string_view(), *notes_);
  ForEachField([&](const Field& part) {
    if (part.number_ == 1) key = part.Text();
    if (part.number_ == 2) value = part;
  });
  if (AdmitEntry()) visit(key, value);
}

}  // namespace xpuview::kube
