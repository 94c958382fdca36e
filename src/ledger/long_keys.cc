#include "ledger/long_keys.h"

#include <algorithm>
#include <array>

#include "base/json_syntax.h"
#include "ledger/digest.h"

namespace xpuview::ledger {
namespace {

constexpr std::size_t kLongestKey = 640;
constexpr std::size_t kLongestUrl = 2000;

// Where the text is stored that is shortened in facts.
constexpr auto kKeyColumns = std::to_array<std::string_view>(
    {"cards.model",        "cards.uuid",         "cards.uuid_key",
     "cards.vendor",       "charges.namespace",  "deletions.name",
     "deletions.order_id", "faults.code",        "faults.kind",
     "faults.node",        "jobs.id_label",      "jobs.name",
     "jobs.namespace",     "jobs.uid",           "memberships.group_name",
     "memberships.node",   "models.model",       "models.vendor",
     "nodes.name",         "pods.id_label",      "pods.name",
     "pods.namespace",     "pods.node",          "pods.uid",
     "requests.namespace", "violations.subject", "witnesses.source"});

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

// Of labels as they are stored.
std::string WithShortId(std::string labels, std::string id) {
  const auto member = [&] {
    std::string text;
    AppendJsonString(text, kJobIdLabel);
    AppendJsonString(text += ':', id);
    return text;
  };
  const std::string whole = member();
  Shorten(id);
  if (const std::size_t at = labels.find(whole); at != std::string::npos) {
    labels.replace(at, whole.size(), member());
  }
  return labels;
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

Fit ShortenKeys(const sql::Table& table, std::span<sql::Value> row,
                std::deque<std::string>& rooms) {
  const auto cell = [&](std::string_view name) -> sql::Value& {
    return row[std::ranges::find(table.columns, name, &sql::Table::Column::name) -
               table.columns.begin()];
  };
  Fit fit = Fit::kWhole;
  for (std::size_t i = 0; i < row.size(); ++i) {
    std::string_view& text = row[i].text;
    if (text.size() <= kLongestKey) continue;
    const std::string column = table.name + '.' + table.columns[i].name;
    if (column == "outbox.url" && text.size() > kLongestUrl && cell("is_own").whole != 0) {
      return Fit::kDropped;
    }
    if (column == "jobs.webhook" && text.size() > kLongestUrl) {
      text = "";
      fit = Fit::kShortened;
    } else if (std::ranges::count(kKeyColumns, column) > 0) {
      if (column.ends_with(".id_label")) {
        std::string_view& labels = cell("labels").text;
        labels = rooms.emplace_back(WithShortId(std::string(labels), std::string(text)));
      }
      Shorten(rooms.emplace_back(text));
      text = rooms.back();
      fit = Fit::kShortened;
    }
  }
  return fit;
}

}  // namespace xpuview::ledger
