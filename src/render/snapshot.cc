#include "render/snapshot.h"

#include "base/moment.h"
#include "model/snapshot_fields.h"
#include "render/document.h"
#include "settings/settings.h"
#include "wire/saved_host.h"

namespace xpuview::render {
namespace {

// A member at its default is null here, and is left out.
struct Writer {
  static Datum Of(const std::string& text) { return NullIfEmpty(text); }
  static Datum Of(bool truth) { return truth ? Datum(truth) : Datum(); }
  static Datum Of(std::int64_t number) { return number; }
  static Datum Of(const std::optional<bool>& truth) { return truth; }
  static Datum Of(const std::optional<std::int64_t>& number) { return number; }
  static Datum Of(const std::optional<double>& amount) { return amount; }
  static Datum Of(ContainerRole role) { return kStoredRoles[static_cast<std::size_t>(role)]; }

  static Datum Of(const Trace& trace) {
    std::string text;
    for (const std::int16_t peak : trace.peaks) {
      text += peak == Trace::kGap ? "," : std::to_string(peak) + ',';
    }
    if (!text.empty()) text.pop_back();
    return NullIfEmpty(text);
  }

  static Datum Of(const StringMap& map) {
    Datum::Object members;
    for (const auto& [key, value] : map.Entries()) members.push_back({std::string(key), value});
    return members.empty() ? Datum() : Datum(std::move(members));
  }

  static Datum Of(const Resources& resources) {
    Datum::Object members;
    for (const auto& [name, amount] : resources) {
      members.push_back({name, amount.known() ? amount.ToString() : std::string(kStoredUnknown)});
    }
    return members.empty() ? Datum() : Datum(std::move(members));
  }

  static Datum Of(const std::vector<std::string>& texts) {
    return texts.empty() ? Datum() : Datum(texts);
  }

  template <typename Element>
  static Datum Of(const std::vector<Element>& elements) {
    if (elements.empty()) return {};
    return Datum::Each(elements, [](const Element& element) {
      const Datum datum = Of(element);
      return datum.IsNull() ? Datum(Datum::Object()) : datum;
    });
  }

  template <typename Part>
  static Datum Of(const Shared<Part>& part) {
    return Of(*part);
  }

  template <typename Part>
  static Datum Of(const Part& part, Datum::Object members = {}) {
    ForEachStoredField(part, [&](std::string_view key, const auto& member) {
      Datum value = Of(member);
      if (!value.IsNull()) members.push_back({std::string(key), std::move(value)});
    });
    return members.empty() ? Datum() : Datum(std::move(members));
  }
};

template <typename Part>
std::string Item(std::string_view kind, const Part& part,
                 std::string_view version = kSnapshotVersion) {
  return ToJson(Writer::Of(part, {{"apiVersion", version}, {"kind", kind}}), 0);
}

std::string SettingsText(const Catalog& catalog) {
  if (catalog.resources.empty() && catalog.drivers.empty()) return {};
  const auto resource = [](const DeclaredResource& declared) {
    Datum::Object entry{{"name", declared.name},
                        {"nodes", NullIfEmpty(declared.nodes.text())},
                        {"sameAs", NullIfEmpty(declared.same_as)},
                        {"vendor", NullIfEmpty(declared.vendor)},
                        {"model", NullIfEmpty(declared.model)},
                        {"modelLabel", NullIfEmpty(declared.model_label)},
                        {"memory", declared.memory_bytes},
                        {"unitsPerCard", declared.units_per_card}};
    std::erase_if(entry, [](const Datum::Member& member) { return member.value.IsNull(); });
    return entry;
  };
  const auto driver = [](const DeclaredDriver& declared) {
    return Datum::Object{{"name", declared.name}, {"vendor", declared.vendor}};
  };
  return ToYaml(Datum::Object{{"version", std::int64_t{settings::kVersion}},
                              {"resources", Datum::Each(catalog.resources, resource)},
                              {"drivers", Datum::Each(catalog.drivers, driver)}});
}

std::string GroupsText(const std::vector<ResourceGroup>& groups) {
  if (groups.empty()) return {};
  const auto without_nulls = [](Datum::Object members) {
    std::erase_if(members, [](const Datum::Member& member) { return member.value.IsNull(); });
    return members.empty() ? Datum() : Datum(std::move(members));
  };
  const auto span = [](std::optional<Time> seconds) {
    return seconds ? Datum(FormatSpan(*seconds)) : Datum();
  };
  const auto entry = [&](const ResourceGroup& group) {
    return without_nulls({{"name", group.name},
                          {"nodes", NullIfEmpty(group.nodes.text())},
                          {"purpose", NameOf(group.purpose)},
                          {"tags", Writer::Of(group.tags)},
                          {"namespaces", Writer::Of(group.namespaces)},
                          {"cpuLimit", group.cpu_limit},
                          {"timeouts", without_nulls({{"run", span(group.run_timeout)},
                                                      {"idle", span(group.idle_timeout)}})}});
  };
  return ToYaml(Datum::Object{{"version", std::int64_t{settings::kVersion}},
                              {"groups", Datum::Each(groups, entry)}});
}

}  // namespace

Status WriteSnapshot(const state::Snapshot& snapshot, FunctionRef<Status(std::string_view)> write) {
  constexpr std::size_t kPieceBytes = std::size_t{1} << 16;
  SnapshotHeader header = snapshot.header;
  header.settings = SettingsText(snapshot.catalog);
  header.groups = GroupsText(snapshot.catalog.groups.defined);
  header.survey = snapshot.usage.survey;
  header.readings = static_cast<std::int64_t>(snapshot.usage.cards.size());
  if (!snapshot.hosts.empty()) header.hosts = std::ssize(snapshot.hosts);
  std::string text = R"({"apiVersion":"v1","kind":"List","items":[)";
  text += '\n' + Item(kSnapshotHeaderKind, header);
  for (const state::SharedRecord& record : snapshot.records) {
    text += ",\n";
    text += std::visit(
        [&](const auto& object) {
          return Item(kSnapshotKinds[record->index()], object,
                      IsOfScheduling(KindOf(*record)) ? kSchedulingVersion : kSnapshotVersion);
        },
        *record);
    if (text.size() >= kPieceBytes) RETURN_IF_ERROR(write(std::exchange(text, {})));
  }
  for (const CardReading& reading : snapshot.usage.cards) {
    text += ",\n" + Item(kReadingKind, reading, kReadingVersion);
    if (text.size() >= kPieceBytes) RETURN_IF_ERROR(write(std::exchange(text, {})));
  }
  for (const std::shared_ptr<const Host>& host : snapshot.hosts) {
    text += ",\n" + wire::EncodeHost(*host);
    if (text.size() >= kPieceBytes) RETURN_IF_ERROR(write(std::exchange(text, {})));
  }
  return write(text + "\n]}\n");
}

}  // namespace xpuview::render
