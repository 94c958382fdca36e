#include "view/host_lists.h"

#include <algorithm>

#include "base/text.h"
#include "view/agents.h"

namespace xpuview::view {
namespace {

std::vector<const Node*> SelectedNodes(const state::Cluster& cluster, const state::Needs& needs) {
  std::vector<const Node*> nodes;
  for (const state::SharedNode& index : cluster.nodes()) {
    const Node* node = index->node;
    if (node != nullptr && cluster.Selects(needs, *index)) nodes.push_back(node);
  }
  return nodes;
}

// `add` is given each node, with its agent and that one's list unless they are null.
template <typename Row, typename List, typename Add>
Answer<Row> Gather(const state::Cluster& cluster, const state::Needs& needs,
                   std::string_view collector, std::shared_ptr<const List> Host::*member,
                   const Add& add) {
  Answer<Row> answer{.as_of = cluster.provenance().as_of};
  for (const Warning& warning : cluster.provenance().warnings) {
    if (warning.source == "nodes" || warning.source == kGroupsSource || warning.code == "demo") {
      answer.warnings.push_back(warning);
    }
  }
  const std::vector<const Node*> nodes = SelectedNodes(cluster, needs);
  std::vector<const Host*> hosts;
  std::vector<std::string> without_agent;
  for (const Node* node : nodes) {
    const std::string& name = node->meta.name;
    const Host* host = cluster.HostOf(name);
    const List* list = host != nullptr ? (host->*member).get() : nullptr;
    host != nullptr ? hosts.push_back(host) : without_agent.push_back(name);
    add(*node, host, list, answer);
    if (list == nullptr || list->left_out <= 0) continue;
    answer.warnings.push_back(
        {"cut-short", std::string(kAgentSource), name,
         fmt::format("node {}: its list is past the agent's limit, and lacks {} more", name,
                     list->left_out)});
  }
  WarnOfAgents(hosts, {collector}, /*needs_them=*/true, answer.warnings);
  WarnOfNodes("no-agent", "no agent reports for", without_agent, answer.warnings);
  for (const std::string& name : needs.names) {
    if (std::none_of(nodes.begin(), nodes.end(),
                     [&](const Node* node) { return node->meta.name == name; })) {
      answer.warnings.push_back({"not-found", "nodes", name, "found no node named " + name});
    }
  }
  return answer;
}

bool IsUnusedFor(std::optional<Time> span, std::optional<bool> used, std::optional<Time> since,
                 const Host* host) {
  return !span || (used == false && since && host != nullptr &&
                   host->heard + host->clock_ahead - *since >= *span);
}

void AddImage(const HostRow<Image>& place, std::vector<ImageRow>& rows) {
  const Image& image = *place.item;
  for (const std::string_view name : image.tags) {
    // A registry's port has a colon too.
    const std::size_t colon = name.find(':', name.rfind('/') + 1);
    rows.push_back({place, name.substr(0, colon),
                    colon == std::string_view::npos ? "" : name.substr(colon + 1)});
  }
  if (!image.tags.empty()) return;
  const std::string_view digest = image.digests.empty() ? std::string_view() : image.digests[0];
  rows.push_back({place, digest.substr(0, digest.find('@')), ""});
}

}  // namespace

Answer<ImageRow> Images(const state::Cluster& cluster, const state::Needs& needs,
                        std::optional<Time> unused_for) {
  std::vector<std::string> short_listed;
  std::vector<std::string> unlisted;
  const auto add = [&](const Node& node, const Host* host, const ImageList* list,
                       Answer<ImageRow>& answer) {
    if (list == nullptr) (node.images->empty() ? unlisted : short_listed).push_back(node.meta.name);
    const auto first = static_cast<std::ptrdiff_t>(answer.rows.size());
    for (const Image& image : list != nullptr ? list->images : *node.images) {
      if (IsUnusedFor(unused_for, image.in_use, image.unused_since, host)) {
        AddImage({&node, list != nullptr ? host : nullptr, &image}, answer.rows);
      }
    }
    std::stable_sort(answer.rows.begin() + first, answer.rows.end(),
                     [](const ImageRow& a, const ImageRow& b) {
                       return std::tuple(a.name.empty(), a.name, a.tag) <
                              std::tuple(b.name.empty(), b.name, b.tag);
                     });
  };
  Answer<ImageRow> answer =
      Gather<ImageRow>(cluster, needs, collector::kImages, &Host::images, add);
  std::erase_if(answer.warnings, [](const Warning& warning) { return warning.code == "no-agent"; });
  WarnOfNodes("short-list",
              "without an agent's list, only the node's own (usually its 50 largest images, and "
              "not whether they are in use) is known for",
              short_listed, answer.warnings);
  WarnOfNodes("no-agent", "neither an agent nor the node's own record lists the images of",
              unlisted, answer.warnings);
  return answer;
}

Answer<DatasetRow> Datasets(const state::Cluster& cluster, const state::Needs& needs,
                            std::optional<Time> unused_for) {
  const auto add = [&](const Node& node, const Host* host, const DatasetList* list,
                       Answer<DatasetRow>& answer) {
    if (list == nullptr) return;
    for (const Dataset& dataset : list->datasets) {
      if (IsUnusedFor(unused_for, dataset.used, dataset.unused_since, host)) {
        answer.rows.push_back({&node, host, &dataset});
      }
    }
  };
  return Gather<DatasetRow>(cluster, needs, collector::kData, &Host::datasets, add);
}

Answer<MountRow> Mounts(const state::Cluster& cluster, const state::Needs& needs) {
  const auto add = [](const Node& node, const Host* host, const MountList* list,
                      Answer<MountRow>& answer) {
    if (list == nullptr) return;
    for (const Mount& mount : list->mounts) answer.rows.push_back({&node, host, &mount});
  };
  return Gather<MountRow>(cluster, needs, collector::kMounts, &Host::mounts, add);
}

bool LacksImages(const state::Cluster& cluster, const state::Needs& needs) {
  const std::vector<const Node*> nodes = SelectedNodes(cluster, needs);
  return std::any_of(nodes.begin(), nodes.end(), [&](const Node* node) {
    const Host* host = cluster.HostOf(node->meta.name);
    return host == nullptr || !host->images;
  });
}

}  // namespace xpuview::view
