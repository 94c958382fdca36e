#include "state/grouper.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/text.h"
#include "kube/file/byte_source.h"
#include "settings/group_readers.h"
#include "settings/settings.h"
#include "state/plan.h"

namespace xpuview::state {
namespace {

constexpr std::string_view kLastGoodStays = "the last good definitions stay in force";

Warning GroupWarning(std::string object, std::string message) {
  return {std::string(kBadGroup), std::string(kGroupsSource), std::move(object),
          std::move(message)};
}

std::string NodeNames(const std::vector<std::string>& nodes) {
  constexpr std::ptrdiff_t kMostNamed = 5;
  const auto end = nodes.begin() + std::min(kMostNamed, std::ssize(nodes));
  return Join({nodes.begin(), end}, ", ") +
         (end == nodes.end() ? "" : fmt::format(" and {} more", nodes.end() - end));
}

Warning OverlapWarning(const NodeGroups::Overlap& overlap, std::string_view outcome) {
  return GroupWarning(
      overlap.second,
      fmt::format("groups {} and {} both select {} {}; {}", overlap.first, overlap.second,
                  overlap.nodes.size() == 1 ? "node" : "nodes", NodeNames(overlap.nodes), outcome));
}

// A pipe has nothing more to give.
bool CanBeReadAgain(const std::string& path) {
  struct stat facts {};
  return stat(path.c_str(), &facts) == 0 && S_ISREG(facts.st_mode);
}

}  // namespace

void Grouper::Offer::Take(std::vector<ResourceGroup> groups) {
  mistake.reset();
  if (definitions && *definitions == groups) return;
  definitions = std::make_shared<const std::vector<ResourceGroup>>(std::move(groups));
}

Grouper::Grouper(Needs needs) : needs_(std::move(needs)) {
  of_file_.Take(needs_.catalog.groups.defined);
}

void Grouper::FollowFile() {
  constexpr Milliseconds kInterval = 1000;
  const std::string& path = needs_.catalog.groups.file;
  if (path.empty() || Uptime() < next_look_) return;
  next_look_ = Uptime() + kInterval;
  if (!CanBeReadAgain(path)) return;
  Result<std::string> text = kube::ReadTextFile(path);
  // An editor empties the file before it writes, so a text counts once it has been seen twice.
  if (!text || std::exchange(next_text_, *text) != *text || *text == file_text_) return;
  file_text_ = std::move(*text);
  Result<settings::Settings> settings = settings::ParseSettings(file_text_);
  if (settings) {
    of_file_.Take(std::move(settings->catalog.groups.defined));
  } else {
    of_file_.mistake = GroupWarning(path, fmt::format("{}: {}", path, settings.error().message));
  }
}

void Grouper::FollowMap(const Cluster& cluster) {
  const GroupSettings& settings = needs_.catalog.groups;
  const SharedRecord map = cluster.FindConfigMap(settings.map_namespace, settings.map_name);
  if (!map) {
    if (!cluster.provenance().groups_unread) of_map_.Take({});
  } else if (map != map_) {
    Result<std::vector<ResourceGroup>> groups = settings::GroupsIn(std::get<ConfigMap>(*map));
    if (groups) {
      of_map_.Take(std::move(*groups));
    } else {
      const std::string key = MetaOf(*map).Key();
      of_map_.mistake =
          GroupWarning(key, fmt::format("ConfigMap {}: {}", key, groups.error().message));
    }
  }
  map_ = map;
}

void Grouper::Choose(const GroupDefinitions& wanted, const std::vector<const Node*>& nodes) {
  if (groups_ && wanted == wanted_ && groups_->StandsFor(nodes)) return;
  wanted_ = wanted;
  refused_.clear();
  groups_ = std::make_shared<const NodeGroups>(wanted, nodes);
  const bool is_good = wanted && groups_->overlaps().empty();
  // What is merely unread has not been refused, and the earlier definitions have been withdrawn.
  if (!wanted && !of_map_.mistake) chosen_is_good_ = false;
  if (wanted == chosen_ || is_good || !chosen_is_good_) {
    chosen_is_good_ |= is_good;
    chosen_ = wanted;
    return;
  }
  refused_ = groups_->overlaps();
  groups_ = std::make_shared<const NodeGroups>(chosen_, nodes);
}

std::vector<Warning> Grouper::Warnings(bool by_file) const {
  std::vector<Warning> warnings;
  for (const Offer* offer : {&of_file_, &of_map_}) {
    if (!offer->mistake || (by_file && offer == &of_map_)) continue;
    warnings.push_back(*offer->mistake);
    warnings.back().message += fmt::format(
        "; {}", groups_->known() ? kLastGoodStays : "so groups are unknown, and pools stand in");
  }
  for (const NodeGroups::Overlap& overlap : refused_) {
    warnings.push_back(OverlapWarning(overlap, kLastGoodStays));
  }
  for (const NodeGroups::Overlap& overlap : groups_->overlaps()) {
    warnings.push_back(OverlapWarning(overlap, overlap.first + " counts, as it comes first"));
  }
  if (const std::vector<std::string>& nodes = groups_->mislabelled(); !nodes.empty()) {
    warnings.push_back(GroupWarning(
        nodes.size() == 1 ? nodes[0] : "",
        fmt::format("the label {} is not training, inference or both on {}, so the group's counts",
                    kPurposeLabel, NodeNames(nodes))));
  }
  return warnings;
}

void Grouper::Apply(Cluster& cluster) {
  if (needs_.group_use == Needs::GroupUse::kNone) return;
  FollowMap(cluster);
  const bool by_file = !of_file_.definitions->empty();
  std::vector<const Node*> nodes;
  nodes.reserve(cluster.nodes().size());
  for (const SharedNode& index : cluster.nodes()) {
    if (index->node != nullptr) nodes.push_back(index->node);
  }
  Choose(by_file ? of_file_.definitions : of_map_.definitions, nodes);
  cluster.SetGroups(groups_);

  std::vector<Warning>& warnings = cluster.mutable_provenance().warnings;
  std::erase_if(warnings, [&](const Warning& warning) {
    return warning.source == kGroupsSource &&
           (!Concerns(warning, needs_) || (by_file && needs_.serving && warning.code != kBadGroup));
  });
  for (Warning& warning : Warnings(by_file)) {
    // A snapshot has those of its making.
    if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end()) {
      warnings.push_back(std::move(warning));
    }
  }
}

}  // namespace xpuview::state
