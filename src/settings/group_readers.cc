#include "settings/group_readers.h"

#include <algorithm>

#include "base/text.h"
#include "kube/file/joined_text.h"
#include "kube/file/yaml_stream.h"
#include "settings/readers.h"
#include "settings/settings.h"

namespace xpuview::settings {
namespace {

constexpr std::size_t kLongestGroupName = 63;

Status CheckGroupName(const std::string& name) {
  // A browser takes these out of a URL's path.
  if (name == "." || name == "..") return Fail("'{}' cannot be a group's name", name);
  if (IsMadeOf(name, "-_.") && name.size() <= kLongestGroupName && !name.starts_with('-')) {
    return {};
  }
  return Fail("'{}' is not up to {} ASCII letters, digits, '-', '_' and '.'", Excerpt(name),
              kLongestGroupName);
}

Status CheckTag(const std::string& tag) {
  constexpr std::size_t kLongest = 200;
  return tag.size() <= kLongest ? Status() : Fail("a tag has {} bytes at most", kLongest);
}

bool IsObjectName(std::string_view name, std::string_view marks, std::size_t longest) {
  return IsMadeOf(name, marks) && name == Lowercase(name) && name.size() <= longest;
}

Status CheckTenant(const std::string& name) {
  if (IsObjectName(name, "-", kLongestGroupName)) return {};
  return Fail("'{}' cannot be a namespace: one has lower-case letters, digits and dashes",
              Excerpt(name));
}

Status ReadGroupSelector(Json value, Selector& nodes) {
  std::string text;
  if (!Text(text)(value)) return Fail("it should be a label selector, such as pool=training");
  Result<Selector> selector = Selector::Parse(text);
  if (!selector) return Fail("{}", selector.error().message);
  nodes = std::move(*selector);
  return {};
}

Status ReadPurpose(Json value, GroupPurpose& purpose) {
  std::string word;
  RETURN_IF_ERROR(Text(word)(value));
  const std::optional<GroupPurpose> parsed = ParsePurpose(word);
  if (!parsed) return Fail("'{}' is not training, inference or both", Excerpt(word));
  purpose = *parsed;
  return {};
}

Status ReadTenants(Json list, std::vector<std::string>& namespaces) {
  RETURN_IF_ERROR(Texts(namespaces, CheckTenant)(list));
  return namespaces.empty() ? Fail("it names none. Leave it out to admit all") : Status();
}

Status ReadRatio(Json value, std::optional<double>& ratio) {
  constexpr double kLeast = 0.01;
  constexpr double kMost = 100;
  std::string text;
  RETURN_IF_ERROR(Text(text)(value));
  ratio = ParseDouble(text);
  if (ratio >= kLeast && ratio <= kMost) return {};
  return Fail("'{}' is not a ratio of limits to cores from {} to {}, such as 1.5", Excerpt(text),
              kLeast, kMost);
}

Reader Timeout(std::optional<Time>& seconds, std::string_view most) {
  return [&seconds, most](Json value) { return Span(seconds.emplace(), "1s", most)(value); };
}

Status CheckGroup(const ResourceGroup& group) {
  if (group.name.empty()) return Fail("it needs a name");
  if (group.name == kDefaultGroup && !group.nodes.empty()) {
    return Fail("nodes: this group has the nodes that no other selects, and so no selector");
  }
  if (group.name != kDefaultGroup && group.nodes.empty()) {
    return Fail("it needs nodes, a label selector such as pool=training");
  }
  if (group.purpose != GroupPurpose::kInference || !group.HasRules()) return {};
  return Fail("{}: it does not apply to an inference group. Remove it, or give the purpose both",
              group.cpu_limit            ? "cpuLimit"
              : group.namespaces.empty() ? "timeouts"
                                         : "namespaces");
}

Result<ResourceGroup> ReadGroup(Json entry) {
  ResourceGroup group;
  Status status = ReadMapping(
      entry, {{"name", Text(group.name, CheckGroupName)},
              {"nodes", [&](Json value) { return ReadGroupSelector(value, group.nodes); }},
              {"purpose", [&](Json value) { return ReadPurpose(value, group.purpose); }},
              {"tags", Texts(group.tags, CheckTag)},
              {"namespaces", [&](Json value) { return ReadTenants(value, group.namespaces); }},
              {"cpuLimit", [&](Json value) { return ReadRatio(value, group.cpu_limit); }},
              {"timeouts", Mapping({{"run", Timeout(group.run_timeout, "3650d")},
                                    {"idle", Timeout(group.idle_timeout, "90d")}})}});
  if (status) status = CheckGroup(group);
  if (status) return group;
  // The name may come after the mistake.
  std::string name;
  if (entry["name"].IsNull() || !Text(name, CheckGroupName)(entry["name"])) {
    return Failure(status.error());
  }
  return Within("group " + name, status.error());
}

class GroupsParser final : public kube::DocumentHandler {
 public:
  Status Document(Json document) override {
    if (!status || document.IsNull()) return {};
    if (const Json version = document["version"];
        !version.IsNull() && version.AsInt() != kVersion) {
      status =
          Fail("version: this xpuview reads {}, not {}", kVersion, Excerpt(version.Serialize()));
      return {};
    }
    status = ReadMapping(document,
                         {{"version", [](Json) { return Status(); }},
                          {"groups", [&](Json list) { return ReadGroups(list, groups); }}},
                         /*may_be_blank=*/true);
    return {};
  }
  void ListFields(Json /*fields*/) override {}
  Status Item(Json /*item*/) override { return NotGroups(); }
  Status EndList(bool /*closed*/) override { return NotGroups(); }

  std::vector<ResourceGroup> groups;
  Status status;

 private:
  static Failure NotGroups() { return Fail("the list should come under the key groups"); }
};

}  // namespace

Status ReadGroups(Json list, std::vector<ResourceGroup>& groups) {
  return ReadList(list, [&](Json entry) -> Status {
    ASSIGN_OR_RETURN(ResourceGroup group, ReadGroup(entry));
    if (std::any_of(groups.begin(), groups.end(),
                    [&](const ResourceGroup& earlier) { return earlier.name == group.name; })) {
      return Fail("group {} is given twice", group.name);
    }
    groups.push_back(std::move(group));
    return {};
  });
}

Status ReadGroupsMapName(Json value, GroupSettings& settings) {
  constexpr std::size_t kLongestMapName = 253;
  std::string text;
  RETURN_IF_ERROR(Text(text)(value));
  if (text == "none") {
    settings.map_name.clear();
    return {};
  }
  const std::vector<std::string_view> parts = Split(text, '/');
  if (parts.size() != 2 || !IsObjectName(parts[0], "-", kLongestGroupName) ||
      !IsObjectName(parts[1], "-.", kLongestMapName)) {
    return Fail("'{}' is not NAMESPACE/NAME, or none", Excerpt(text));
  }
  settings.map_namespace = parts[0];
  settings.map_name = parts[1];
  settings.map_is_named = true;
  return {};
}

Result<std::vector<ResourceGroup>> ParseGroups(std::string_view text, GroupOrigin origin) {
  GroupsParser parser;
  RETURN_IF_ERROR(kube::ReadYaml(*kube::WithoutJoints(kube::OpenMemory(text)), parser));
  RETURN_IF_ERROR(parser.status);
  for (ResourceGroup& group : parser.groups) group.origin = origin;
  return std::move(parser.groups);
}

Result<std::vector<ResourceGroup>> GroupsIn(const ConfigMap& map) {
  if (!map.meta.flaw.empty()) return Fail("{}", map.meta.flaw);
  const std::vector<StringMap::Entry> entries = map.data.Entries();
  const std::string_view key = entries.size() == 1 ? entries[0].first : kGroupsKey;
  const std::optional<std::string_view> text = map.data.Find(key);
  // kubectl puts a file that is not UTF-8 under binaryData.
  if (!text) return Fail("its data has no key {}, which should be UTF-8 text", kGroupsKey);
  Result<std::vector<ResourceGroup>> groups = ParseGroups(*text, GroupOrigin::kConfigMap);
  if (!groups) return Within(Excerpt(key), groups.error());
  return groups;
}

}  // namespace xpuview::settings
