#include "ledger/long_keys.h"

#include "ledger/digest.h"

namespace xpuview::ledger {
namespace {

constexpr std::size_t kLongestKey = 640;
constexpr std::size_t kLongestUrl = 2000;

void Shorten(std::string& key) {
  constexpr std::size_t kKept = 600;
  if (key.size() > kLongestKey) key = key.substr(0, kKept) + '~' + HexDigestOf(key);
}

void Shorten(StringMap& labels) {
  std::string id(labels.Get(kJobIdLabel));
  if (id.size() <= kLongestKey) return;
  Shorten(id);
  std::vector<StringMap::Entry> entries = labels.Entries();
  entries.emplace_back(kJobIdLabel, id);
  labels = StringMap(std::move(entries));
}

void Shorten(Hardware& card);
void Shorten(HeldCard& held) { Shorten(held.card); }

template <typename Item>
void Shorten(std::vector<Item>& items) {
  for (Item& item : items) Shorten(item);
}

void ShortenAll(auto&... parts) { (Shorten(parts), ...); }

void Shorten(Hardware& card) { ShortenAll(card.uuid, card.vendor, card.model); }

void ShortenJob(JobFact& job) {
  ShortenAll(job.namespace_name, job.owner.name, job.owner.uid, job.labels);
  if (job.webhook.size() > kLongestUrl) job.webhook.clear();
}

}  // namespace

void ShortenKeys(Batch& batch) {
  for (NodeFact& node : batch.nodes) {
    ShortenAll(node.name, node.cards);
    for (NodeFact::Stock& stock : node.stocks) ShortenAll(stock.vendor, stock.model);
  }
  for (GroupFact& member : batch.groups) ShortenAll(member.node, member.group);
  for (JobFact& job : batch.jobs) ShortenJob(job);
  for (PodFact& pod : batch.pods) {
    ShortenAll(pod.uid, pod.name, pod.node, pod.labels, pod.cards);
    ShortenJob(pod.job);
  }
  for (UsageFact& use : batch.usage) Shorten(use.pod_uid);
  ShortenAll(batch.gone_nodes, batch.gone_members, batch.vanished_pods, batch.vanished_nodes);
}

void ShortenKeys(std::vector<AssignmentFact>& facts) {
  for (AssignmentFact& fact : facts) {
    ShortenAll(fact.pod_uid, fact.namespace_name, fact.pod, fact.node, fact.cards);
  }
}

void ShortenKeys(FaultNews& news) {
  for (Fault& sign : news.signs) {
    ShortenAll(sign.node, sign.kind, sign.code);
    for (Witness& witness : sign.witnesses) Shorten(witness.source);
  }
}

void ShortenKeys(DeletionResult& result) {
  Shorten(result.order);
  for (DeletedItem& item : result.items) Shorten(item.name);
}

void ShortenKeys(ViolationNews& news) {
  for (ViolationFact& fact : news.opened) Shorten(fact.subject);
  Shorten(news.ended);
}

}  // namespace xpuview::ledger
