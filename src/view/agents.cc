#include "view/agents.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace xpuview::view {
namespace {

SourceReport ReportOn(const Host& host, std::string_view kind, std::string_view name,
                      std::string_view state, std::string detail, std::string_view next) {
  return {std::string(kind), std::string(name), std::string(state), std::move(detail),
          std::string(next), host.node,         std::nullopt,       host.heard};
}

SourceReport ReportOnAgent(const Host& host) {
  const auto report = [&](std::string_view state, std::string detail, std::string_view next) {
    return ReportOn(host, kAgentSource, host.node, state, std::move(detail), next);
  };
  constexpr std::string_view kSeeLog = "See that it runs, and what its log says";
  constexpr Time kMostSkew = 60;
  if (host.age == Host::Age::kLost) {
    return report(source_state::kFailed, "it is silent, and what it told is unknown now", kSeeLog);
  }
  if (host.age == Host::Age::kStale) return report(source_state::kStale, "it is silent", kSeeLog);
  if (host.dropped > 0) {
    return report(
        source_state::kPartial,
        fmt::format("its buffer ran over, and the ledger lacks {}", Plural(host.dropped, "event")),
        "See why it could not reach the server for so long");
  }
  if (std::abs(host.clock_ahead) > kMostSkew) {
    return report(source_state::kPartial,
                  fmt::format("the node's clock is {}s {} the server's", std::abs(host.clock_ahead),
                              host.clock_ahead > 0 ? "ahead of" : "behind"),
                  "Set the clocks, or times on that node will be off");
  }
  SourceReport sound = report(source_state::kOk, "xpuview " + host.agent_version, "");
  if (!host.cards.empty()) sound.cards = std::ssize(host.cards);
  return sound;
}

bool IsAmiss(const Collector& collector) {
  return collector.state != source_state::kOk && collector.state != source_state::kAbsent &&
         collector.state != collector::kStarting;
}

}  // namespace

std::string_view StateOf(const Host& host) {
  return host.age == Host::Age::kFresh ? "ok" : host.age == Host::Age::kStale ? "stale" : "silent";
}

std::string_view HealthOf(const Host& host) {
  if (host.age == Host::Age::kLost) return source_state::kFailed;
  if (host.age == Host::Age::kStale) return source_state::kStale;
  const bool is_well = ReportOnAgent(host).state == source_state::kOk &&
                       std::none_of(host.collectors.begin(), host.collectors.end(), IsAmiss);
  return is_well ? source_state::kOk : source_state::kPartial;
}

void WarnOfNodes(std::string_view code, std::string_view lead,
                 const std::vector<std::string>& nodes, std::vector<Warning>& warnings) {
  if (nodes.empty()) return;
  warnings.push_back(
      {std::string(code), std::string(kAgentSource), nodes.size() == 1 ? nodes[0] : "",
       fmt::format("{} {}: {}", lead, Plural(nodes.size(), "node"), Excerpt(Join(nodes, ", ")))});
}

void WarnOfAgents(const std::vector<const Host*>& hosts,
                  const std::vector<std::string_view>& collectors, bool needs_them,
                  std::vector<Warning>& warnings) {
  std::vector<std::string> stale;
  std::vector<std::string> lost;
  // By the collector's name and state: the first of them, and their nodes.
  std::map<std::string, std::pair<std::string, std::vector<std::string>>> amiss;
  for (const Host* host : hosts) {
    if (host->age != Host::Age::kFresh) {
      (host->age == Host::Age::kStale ? stale : lost).push_back(host->node);
    }
    for (const std::string_view name : collectors) {
      const Collector absent{std::string(name), std::string(source_state::kAbsent)};
      const Collector& collector = host->Find(name) != nullptr ? *host->Find(name) : absent;
      if (host->age == Host::Age::kLost || collector.state == source_state::kOk ||
          !(needs_them || IsAmiss(collector))) {
        continue;
      }
      const std::string lead =
          fmt::format("the agent's {} collector is {} on", name, collector.state);
      amiss.try_emplace(lead, collector.detail, 0).first->second.second.push_back(host->node);
    }
  }
  WarnOfNodes("stale-agent", "figures are stale, as the agent is silent on", stale, warnings);
  WarnOfNodes("silent-agent", "what only an agent can tell is unknown, as it is silent on", lost,
              warnings);
  for (const auto& [lead, entry] : amiss) {
    WarnOfNodes("collector", lead, entry.second, warnings);
    if (!entry.first.empty()) warnings.back().message += fmt::format(" ({})", entry.first);
  }
}

void AddAgents(const std::vector<NodeRow>& nodes, std::vector<SourceReport>& reports) {
  if (std::none_of(nodes.begin(), nodes.end(),
                   [](const NodeRow& node) { return node.host != nullptr; })) {
    return;
  }
  std::vector<std::string> without;
  for (const NodeRow& node : nodes) {
    if (node.host == nullptr) {
      if (!node.pools.empty()) without.push_back(node.name);
      continue;
    }
    reports.push_back(ReportOnAgent(*node.host));
    for (const Collector& collector : node.host->collectors) {
      if (!IsAmiss(collector)) continue;
      reports.push_back(
          ReportOn(*node.host, kCollectorKind, collector.name, collector.state, collector.detail,
                   collector.state == collector::kStalled || collector.name == collector::kMounts
                       ? "Look for a hung driver or a dead mount on that node"
                       : "See the agent's log, and that it has access to this"));
    }
  }
  if (without.empty()) return;
  reports.push_back({std::string(kAgentSource), "others", std::string(source_state::kAbsent),
                     fmt::format("there is none on {} with cards: {}",
                                 Plural(without.size(), "node"), Excerpt(Join(without, ", "))),
                     "Run `xpuview agent` there, for exact cards"});
}

}  // namespace xpuview::view
