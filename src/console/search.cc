#include "console/search.h"

#include <algorithm>

#include "base/text.h"

namespace xpuview::console {
namespace {

constexpr std::size_t kMostHits = 20;

enum class Fit : std::uint8_t { kWhole, kStart, kPart, kNone };

struct Hit {
  Fit fit = Fit::kNone;
  std::string_view kind;
  std::string name;
  std::string namespace_name;
  std::string node;
  std::string uuid;
  std::string id;
  std::string detail;
};

class Finder {
 public:
  explicit Finder(std::string_view text) : lower_(Lowercase(text)) {}

  void AddNodes(const state::Cluster& cluster) {
    for (const ResourceGroup& group : cluster.groups().all()) {
      Offer({FitOf(group.name), "group", group.name});
    }
    for (const state::SharedNode& index : cluster.nodes()) {
      if (index->node == nullptr) continue;
      const std::string& ip = index->node->internal_ip;
      const Fit fit = std::min(FitOf(index->name), ip.starts_with(lower_) ? FitOf(ip) : Fit::kNone);
      if (fit == Fit::kNone) continue;
      const std::string name(index->name);
      Offer({.fit = fit, .kind = "node", .name = name, .node = name, .detail = ip});
    }
  }

  void AddCards(const Digest& digest) {
    // Fewer hexadecimal digits are in most UUIDs.
    constexpr std::size_t kShortestPart = 6;
    for (const NodeDigest& node : digest.nodes) {
      if (!Contains(Lowercase(node.uuids), lower_)) continue;
      for (const std::string_view uuid : Split(node.uuids, '\n')) {
        std::string_view bare = uuid;
        ConsumePrefix(bare, "GPU-");
        const Fit fit = std::min(FitOf(uuid), FitOf(bare));
        if (fit == Fit::kPart && lower_.size() < kShortestPart) continue;
        AddCard(fit, std::string(uuid), node.name);
      }
    }
  }

  // Those that no node has any more are in the ledger alone.
  Status AddPastCards(std::string_view text, ledger::Ledger& ledger) {
    constexpr std::size_t kShortestStart = 12;
    if (!hits_.empty() || text.size() < kShortestStart) return {};
    ASSIGN_OR_RETURN(const std::vector<ledger::CardSpan> spans,
                     ledger.Inventory({.uuids = {std::string(text)}, .since = kEarliestTime}));
    for (auto span = spans.rbegin(); span != spans.rend(); ++span) {
      if (std::none_of(hits_.begin(), hits_.end(),
                       [&](const Hit& hit) { return hit.uuid == span->card.uuid; })) {
        AddCard(Fit::kStart, span->card.uuid, span->node);
      }
    }
    return {};
  }

  void AddJobs(const std::vector<ledger::Mention>& mentions) {
    for (const ledger::Mention& job : mentions) {
      const Fit fit = std::min(
          {FitOf(job.name), FitOf(job.id), Fit::kPart, FitOf(job.namespace_name + '/' + job.name)});
      Offer({fit, job.is_pod ? "pod" : "job", job.name, job.namespace_name, job.node, "", job.id,
             job.kind});
    }
  }

  render::Datum Take() && {
    std::stable_sort(hits_.begin(), hits_.end(),
                     [](const Hit& a, const Hit& b) { return a.fit < b.fit; });
    // So that thousands of nodes with one start leave room for a job.
    constexpr std::size_t kFairShare = 7;
    std::map<std::string_view, std::size_t> of_kind;
    std::stable_partition(hits_.begin(), hits_.end(),
                          [&](const Hit& hit) { return ++of_kind[hit.kind] <= kFairShare; });
    hits_.resize(std::min(hits_.size(), kMostHits));
    std::vector<render::Datum> items;
    for (const Hit& hit : hits_) {
      using render::NullIfEmpty;
      items.emplace_back(render::Datum::Object{{"kind", hit.kind},
                                               {"name", hit.name},
                                               {"namespace", NullIfEmpty(hit.namespace_name)},
                                               {"node", NullIfEmpty(hit.node)},
                                               {"uuid", NullIfEmpty(hit.uuid)},
                                               {"id", NullIfEmpty(hit.id)},
                                               {"detail", NullIfEmpty(hit.detail)}});
    }
    return render::Datum::Object{{"items", std::move(items)}};
  }

 private:
  Fit FitOf(std::string_view text) const {
    const std::size_t at = Lowercase(text).find(lower_);
    if (at == std::string::npos) return Fit::kNone;
    return at > 0 ? Fit::kPart : text.size() == lower_.size() ? Fit::kWhole : Fit::kStart;
  }

  void AddCard(Fit fit, const std::string& uuid, const std::string& node) {
    Offer({.fit = fit, .kind = "card", .name = uuid, .node = node, .uuid = uuid, .detail = node});
  }

  void Offer(Hit hit) {
    if (hit.fit != Fit::kNone && ++counts_[{hit.kind, hit.fit}] <= kMostHits) {
      hits_.push_back(std::move(hit));
    }
  }

  const std::string lower_;
  std::vector<Hit> hits_;
  std::map<std::pair<std::string_view, Fit>, std::size_t> counts_;
};

}  // namespace

Result<render::Datum> Search(std::string_view text, const Digest& digest,
                             const state::Cluster& cluster, ledger::Ledger& ledger,
                             const ledger::Sight& sight) {
  constexpr std::size_t kLongest = 320;
  text = Trim(text);
  if (text.size() < 2 || text.size() > kLongest) {
    return FailAs(ErrorKind::kUsage, "`q` is what to look for, of 2 to {} bytes", kLongest);
  }
  Finder finder(text);
  finder.AddNodes(cluster);
  finder.AddCards(digest);
  ASSIGN_OR_RETURN(const std::vector<ledger::Mention> jobs, ledger.LookUp(text, sight, kMostHits));
  finder.AddJobs(jobs);
  RETURN_IF_ERROR(finder.AddPastCards(text, ledger));
  return std::move(finder).Take();
}

}  // namespace xpuview::console
