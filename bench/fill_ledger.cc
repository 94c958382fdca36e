// fill_ledger FILE JOBS DAYS: fills a new ledger with finished jobs, spread over the days up to
// now, and prints what it holds as JSON. Job N, from 0, has the job-id label `id-N`.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "base/text.h"
#include "ledger/ledger.h"

namespace xpuview::ledger {
namespace {

constexpr std::int64_t kNodes = 5000;
constexpr std::int64_t kCardsEach = 8;
constexpr std::int64_t kNamespaces = 50;
constexpr std::int64_t kGroups = 20;
constexpr std::int64_t kBatchSize = 20'000;

// Scattered, as real ones are, so that indexes fill as they would.
std::string Uid(std::int64_t number, int kind) {
  const auto scattered = static_cast<std::uint32_t>(number * 2654435761);
  return fmt::format("{:08x}-{:04}-4000-8000-{:012}", scattered, kind, number);
}

std::string NodeName(std::int64_t node) { return fmt::format("node-{}", node); }

Hardware Card(std::int64_t node, std::int64_t index) {
  constexpr std::array kModels = {"NVIDIA A10", "NVIDIA A100", "NVIDIA H100", "NVIDIA L4"};
  const char* model = kModels[node % kModels.size()];
  return {"GPU-" + Uid(node * kCardsEach + index, 3),
          index,
          "nvidia",
          model,
          model,
          std::int64_t{24} << 30,
          "550.54.15"};
}

NodeFact Node(std::int64_t number, Time created) {
  NodeFact node{NodeName(number), Uid(number, 4), created};
  node.stocks = {{"nvidia", Card(number, 0).model, kCardsEach}};
  for (std::int64_t i = 0; i < kCardsEach; ++i) node.cards.push_back(Card(number, i));
  return node;
}

GroupFact Member(std::int64_t node, std::int64_t group) {
  return {
      .node = NodeName(node), .node_uid = Uid(node, 4), .group = fmt::format("group-{}", group)};
}

// It has its node to itself from `start` for `slot` seconds.
PodFact Pod(std::int64_t number, Time start, Time slot) {
  constexpr std::array kSizes = {1, 1, 1, 2, 1, 4, 1, 1, 2, 1, 8};
  const std::string name = fmt::format("job-{}", number);
  const std::string id = fmt::format("id-{}", number);
  const std::string team = fmt::format("team-{}", number % 7);
  const Time end = start + std::max<Time>(slot * (number % 9 + 1) / 10, 1);
  PodFact pod{.uid = Uid(number, 2),
              .name = name + "-0",
              .labels = StringMap({{"job-name", name}, {"team", team}, {kJobIdLabel, id}}),
              .job = {.namespace_name = fmt::format("ns-{}", number / 3 % kNamespaces),
                      .owner = {"batch/v1", "Job", name, Uid(number, 1)},
                      .confirmed = true,
                      .queue = fmt::format("queue-{}", number % 5),
                      .labels = StringMap({{"team", team}, {kJobIdLabel, id}}),
                      .created = start,
                      .state = State::kCompleted,
                      .ended = end},
              .node = NodeName(number % kNodes),
              .state = State::kCompleted,
              .created = start,
              .scheduled = start,
              .started = start,
              .ended = end};
  for (std::int64_t i = 0; i < kSizes[number % kSizes.size()]; ++i) {
    pod.cards.push_back({Card(number % kNodes, (number / kNodes + i) % kCardsEach), "whole", 1});
  }
  return pod;
}

Status Fill(const std::string& path, std::int64_t jobs, std::int64_t days) {
  if (access(path.c_str(), F_OK) == 0) return Fail("{} exists. Name a new file", path);
  const Time until = Now();
  const Time since = until - days * 86'400;
  ASSIGN_OR_RETURN(const auto ledger, Ledger::Open({.path = path, .retention = until}));
  Batch first{.at = since};
  // Halfway, every tenth node moves to another group.
  Batch moves{.at = since + (until - since) / 2};
  for (std::int64_t node = 0; node < kNodes; ++node) {
    first.nodes.push_back(Node(node, since));
    first.groups.push_back(Member(node, node % kGroups));
    if (node % 10 == 0) moves.groups.push_back(Member(node, (node + 1) % kGroups));
  }
  RETURN_IF_ERROR(ledger->Record(first));
  RETURN_IF_ERROR(ledger->Record(moves));

  const Time slot = (until - since) / (jobs / kNodes + 2);
  std::int64_t card_seconds = 0;
  for (std::int64_t number = 0; number < jobs;) {
    Batch batch{.at = until, .observed = {{since, until}}};
    for (; number < jobs && std::ssize(batch.pods) < kBatchSize; ++number) {
      const Time start = since + number * slot / kNodes;
      const PodFact& pod = batch.pods.emplace_back(Pod(number, start, slot));
      card_seconds += std::ssize(pod.cards) * (*pod.ended - start);
    }
    RETURN_IF_ERROR(ledger->Record(batch));
  }
  fmt::print(R"({{"jobs": {}, "since": "{}", "until": "{}", "cardHours": {}}})", jobs,
             FormatTime(since), FormatTime(until), static_cast<double>(card_seconds) / 3600);
  return {};
}

}  // namespace
}  // namespace xpuview::ledger

int main(int argc, char** argv) {
  const auto jobs = argc == 4 ? xpuview::ParseInt(argv[2]) : std::nullopt;
  const auto days = argc == 4 ? xpuview::ParseInt(argv[3]) : std::nullopt;
  if (jobs < 1 || jobs > 100'000'000 || days < 1 || days > 10'000) {
    std::fputs("usage: fill_ledger FILE JOBS DAYS\n", stderr);
    return 2;
  }
  const xpuview::Status filled = xpuview::ledger::Fill(argv[1], *jobs, *days);
  if (!filled) fmt::print(stderr, "fill_ledger: {}\n", filled.error().message);
  return filled ? 0 : 1;
}
