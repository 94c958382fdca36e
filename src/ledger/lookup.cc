#include "ledger/lookup.h"

#include <array>
#include <set>
#include <tuple>

#include "base/text.h"
#include "ledger/rows.h"

namespace xpuview::ledger {
namespace {

// How many rows a query reads, if an index has all that it needs, and if not.
constexpr std::size_t kMostOfIndex = 20'000;
constexpr std::size_t kMostOfTable = 2000;

// Each gives an ID, a namespace and the text to match.
struct Route {
  std::string_view query;
  std::size_t most_rows;
};
struct Routes {
  std::array<Route, 3> by_start;  // In the order of that text, from $2.
  std::array<Route, 2> by_part;   // The newest, and those that have not ended.
};

// `cluster + 0` keeps the planner to the order of the IDs. Each cluster has a range of those, in
// which the scan stays.
constexpr Routes kToJobs = {
    {{{"SELECT id, namespace, name FROM jobs WHERE cluster = $1 AND name >= $2 ORDER BY name",
       kMostOfIndex},
      {"SELECT id, namespace, uid FROM jobs WHERE cluster = $1 AND uid >= $2 AND uid <> '' "
       "ORDER BY uid",
       kMostOfIndex},
      {"SELECT id, namespace, id_label FROM jobs WHERE cluster = $1 AND id_label >= $2 AND "
       "id_label <> '' ORDER BY id_label",
       kMostOfTable}}},
    {{{"SELECT id, namespace, name FROM jobs WHERE cluster + 0 = $1 AND "
       "id > (SELECT COALESCE(MAX(last_id), 0) FROM clusters WHERE clusters.id < $1) AND "
       "id <= (SELECT last_id FROM clusters WHERE clusters.id = $1) ORDER BY id DESC",
       kMostOfIndex},
      {"SELECT id, namespace, name FROM jobs WHERE cluster = $1 AND state < 2 ORDER BY since DESC",
       kMostOfIndex}}}};
constexpr Routes kToPods = {
    {{{"SELECT id, namespace, name FROM pods WHERE cluster = $1 AND name >= $2 ORDER BY name",
       kMostOfIndex},
      {"SELECT id, namespace, uid FROM pods WHERE cluster = $1 AND uid >= $2 ORDER BY uid",
       kMostOfTable},
      {"SELECT id, namespace, id_label FROM pods WHERE cluster = $1 AND id_label >= $2 AND "
       "id_label <> '' ORDER BY id_label",
       kMostOfIndex}}},
    {{{"SELECT id, namespace, name FROM pods WHERE cluster + 0 = $1 AND "
       "id > (SELECT COALESCE(MAX(last_id), 0) FROM clusters WHERE clusters.id < $1) AND "
       "id <= (SELECT last_id FROM clusters WHERE clusters.id = $1) ORDER BY id DESC",
       kMostOfIndex},
      {"SELECT id, namespace, name FROM pods WHERE cluster = $1 AND ended IS NULL",
       kMostOfIndex}}}};

class Gatherer {
 public:
  // Whether it matches exactly, and the ID, which is larger for a later row.
  using Hit = std::pair<bool, Id>;

  Gatherer(const Scope& scope, std::string_view text, const Sight& sight, std::size_t most)
      : scope_(scope), sight_(sight), most_(most), text_(text) {
    if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
      namespace_ = Lowercase(text.substr(0, slash));
      text_ = text.substr(slash + 1);
    }
  }

  std::set<Hit> Best(const Routes& routes) {
    hits_.clear();
    const std::string lower = Lowercase(text_);
    for (const std::string_view start : std::set<std::string_view>{text_, lower}) {
      for (const Route& route : routes.by_start) {
        Read(scope_.db.Query(route.query, scope_.cluster, start), route, [&](const Row& row) {
          if (row.text.starts_with(start)) Offer(row, row.text == start);
          return row.text.starts_with(start);
        });
      }
    }
    for (const Route& route : routes.by_part) {
      Read(scope_.db.Query(route.query, scope_.cluster), route, [&](const Row& row) {
        if (HasPart(row.text, lower)) Offer(row, row.text == lower);
        return true;
      });
    }
    return hits_;
  }

 private:
  struct Row {
    Id id = 0;
    std::string_view namespace_name;
    std::string_view text;
  };

  // Until `visit` returns false.
  template <typename Visit>
  static void Read(sql::Rows rows, const Route& route, const Visit& visit) {
    Row row;
    for (std::size_t read = 0; read < route.most_rows; ++read) {
      if (!rows.Next(row.id, row.namespace_name, row.text) || !visit(row)) return;
    }
  }

  void Offer(const Row& row, bool is_exact) {
    const Hit hit{is_exact, row.id};
    if (hits_.size() == most_ && hit < *hits_.begin()) return;
    if (!namespace_.empty() && row.namespace_name != namespace_) return;
    if (hits_.contains({true, row.id}) || !Sees(sight_, row.namespace_name)) return;
    hits_.erase({false, row.id});
    hits_.insert(hit);
    if (hits_.size() > most_) hits_.erase(hits_.begin());
  }

  const Scope& scope_;
  const Sight& sight_;
  const std::size_t most_;
  std::string_view text_;
  std::string namespace_;
  std::set<Hit> hits_;
};

}  // namespace

std::vector<Mention> FindMentions(const Scope& scope, std::string_view text, const Sight& sight,
                                  std::size_t most) {
  if (text.empty() || most == 0) return {};
  Gatherer gatherer(scope, text, sight, most);
  std::vector<std::pair<bool, Mention>> found;
  std::set<Id> jobs;
  for (const auto& [is_exact, id] : gatherer.Best(kToJobs)) {
    const std::optional<JobRow> job = JobById(scope, id);
    if (!job) continue;
    const Owner& owner = job->owner;
    jobs.insert(id);
    found.emplace_back(
        is_exact,
        Mention{false, owner.uid.empty() ? job->namespace_name + '/' + owner.name : owner.uid,
                job->namespace_name, owner.kind, owner.name, "", job->state, job->life.since});
  }
  for (const auto& [is_exact, id] : gatherer.Best(kToPods)) {
    const std::optional<PodRow> pod = PodById(scope, id);
    // A job that was found speaks for its pods.
    if (!pod || jobs.contains(pod->job)) continue;
    found.emplace_back(is_exact, Mention{true, pod->uid, pod->namespace_name, "Pod", pod->name,
                                         pod->node, pod->state, pod->born});
  }
  std::stable_sort(found.begin(), found.end(), [](const auto& a, const auto& b) {
    return std::tie(a.first, a.second.since) > std::tie(b.first, b.second.since);
  });
  found.resize(std::min(found.size(), most));
  std::vector<Mention> mentions;
  mentions.reserve(found.size());
  for (auto& [is_exact, mention] : found) mentions.push_back(std::move(mention));
  return mentions;
}

}  // namespace xpuview::ledger
