#include "kube/decode/snapshot_reader.h"

#include <algorithm>

#include "base/text.h"
#include "kube/decode/field.h"
#include "model/snapshot_fields.h"
#include "wire/saved_host.h"

namespace xpuview::kube {
namespace {

// A member whose key is absent keeps its default, which is how defaults are written.
struct Reader {
  static void Read(const Field& field, std::string& text) { text = field.Text(); }
  static void Read(const Field& field, bool& truth) { truth = field.Bool(); }
  static void Read(const Field& field, std::int64_t& number) { number = field.Int64(); }
  static void Read(const Field& field, std::optional<bool>& truth) { truth = field.Bool(); }

  // Times are stored as seconds.
  static void Read(const Field& field, std::optional<std::int64_t>& number) {
    number = field.Int64();
    if (number < kEarliestTime || number > kLatestTime) field.notes().Flag("a number is too large");
  }

  static void Read(const Field& field, std::optional<double>& amount) {
    constexpr double kLargest = 1e15;
    amount = ParseDouble(field.Text());
    if (!(amount >= 0 && amount < kLargest)) field.notes().Flag("a gauge is out of range");
  }

  static void Read(const Field& field, Trace& trace) {
    for (const std::string_view step : Split(field.Text(), ',')) {
      const std::int64_t peak = step.empty() ? Trace::kGap : ParseInt(step).value_or(-2);
      if (peak < Trace::kGap || peak > Trace::kDoubt) {
        return field.notes().Flag("a trace is garbled");
      }
      trace.peaks.push_back(static_cast<std::int16_t>(peak));
    }
  }

  static void Read(const Field& field, ContainerRole& role) {
    const auto* found = std::find(kStoredRoles.begin(), kStoredRoles.end(), field.Text());
    if (found == kStoredRoles.end()) return field.notes().Flag("a container has no known role");
    role = static_cast<ContainerRole>(found - kStoredRoles.begin());
  }

  static void Read(const Field& field, StringMap& map) {
    std::vector<StringMap::Entry> entries;
    field.ForEachEntry(
        [&](std::string_view key, const Field& value) { entries.emplace_back(key, value.Text()); });
    map = StringMap(std::move(entries));
  }

  static void Read(const Field& field, Resources& resources) {
    field.ForEachEntry([&](std::string_view name, const Field& value) {
      resources.Set(name,
                    value.Text() == kStoredUnknown ? Quantity::Unknown() : value.Amount(name));
    });
  }

  template <typename Element>
  static void Read(const Field& field, std::vector<Element>& elements) {
    field.ForEachElement([&](const Field& element) { Read(element, elements.emplace_back()); });
  }

  template <typename Part>
  static void Read(const Field& field, Shared<Part>& shared) {
    shared.Edit([&](Part& part) { Read(field, part); });
  }

  template <typename Part>
  static void Read(const Field& object, Part& part) {
    object.ForEachField([&](const Field& field) {
      ForEachStoredField(part, [&](std::string_view key, auto& member) {
        if (field.IsJsonOnly(key)) Read(field, member);
      });
    });
    if constexpr (std::is_same_v<Part, Gauges>) {
      if (part.busy > 1) object.notes().Flag("a gauge is out of range");
    } else if constexpr (std::is_same_v<Part, History>) {
      constexpr std::int64_t kMostSteps = 10'000;
      if (part.end &&
          (part.step < 1 || part.step > kLatestTime || part.steps < 1 || part.steps > kMostSteps)) {
        object.notes().Flag("its history has no sound steps");
      }
    }
  }
};

template <std::size_t Index = 0>
Record EmptyRecord(std::size_t kind) {
  if constexpr (Index + 1 < kKindCount) {
    if (kind != Index) return EmptyRecord<Index + 1>(kind);
  }
  return Record(std::in_place_index<Index>);
}

}  // namespace

Result<SnapshotPart> ReadSnapshotItem(Json item) {
  const std::string_view version = item["apiVersion"].StringOrEmpty();
  const std::string_view known = GroupOf(version) == kReadingGroup      ? kReadingVersion
                                 : GroupOf(version) == kHostApiGroup    ? kHostVersion
                                 : GroupOf(version) == kSchedulingGroup ? kSchedulingVersion
                                                                        : kSnapshotVersion;
  if (version != known) {
    return Fail("this snapshot has the format {}, and this xpuview reads {}. Use a later xpuview",
                Excerpt(version), known);
  }
  if (version == kHostVersion) {
    Result<Host> host = wire::DecodeHost(item);
    if (!host) return Fail("the snapshot is damaged: a Host: {}", host.error().message);
    return std::move(*host);
  }
  const std::string_view kind = item["kind"].StringOrEmpty();
  const auto* found = std::find(kSnapshotKinds.begin(), kSnapshotKinds.end(), kind);
  // A record may have more entries than the object that it came from: requests, and their sums.
  constexpr int kExtraEntries = 20'000;
  DecodeNotes notes{.entries = -kExtraEntries};
  const Field field(item, notes);
  SnapshotPart part;
  if (version == kReadingVersion) {
    Reader::Read(field, part.emplace<CardReading>());
    if (kind != kReadingKind) notes.Flag("there is no such kind");
  } else if (kind == kSnapshotHeaderKind) {
    Reader::Read(field, std::get<SnapshotHeader>(part));
  } else if (found != kSnapshotKinds.end()) {
    Record record = EmptyRecord(found - kSnapshotKinds.begin());
    std::visit([&](auto& object) { Reader::Read(field, object); }, record);
    if (MetaOf(record).name.empty()) notes.Flag("it has no name");
    part = std::move(record);
  } else {
    notes.Flag("there is no such kind");
  }
  if (notes.flaw.empty()) return part;
  return Fail("the snapshot is damaged: {} {}: {}", Excerpt(kind),
              Excerpt(item["metadata"]["name"].AsString().value_or("item")), notes.flaw);
}

}  // namespace xpuview::kube
