#include "render/fit_columns.h"

#include "base/text.h"
#include "render/cells.h"

namespace xpuview::render {
namespace {

Cell FewNames(const std::vector<std::string>& names, std::size_t all) {
  constexpr std::size_t kMostShown = 3;
  const std::size_t shown = std::min(names.size(), kMostShown);
  const std::string text =
      Join({names.begin(), names.begin() + static_cast<std::ptrdiff_t>(shown)}, ",");
  return all > shown ? fmt::format("{},+{}", text, all - shown) : text;
}

template <typename Row>
Column<Row> RoleColumn() {
  return {{"ROLE", "role"}, [](const Row& row) { return NullIfEmpty(row.role); }};
}

}  // namespace

const std::vector<Column<fit::RoleAnswer>>& RoleColumns() {
  using Row = fit::RoleAnswer;
  static const std::vector<Column<Row>> kColumns = {
      RoleColumn<Row>(),
      {{"WANTED", "wanted"}, [](const Row& row) { return Datum(row.wanted); }},
      {{"PLACED", "placed"}, [](const Row& row) { return Datum(row.placed); }},
      {{"ROOM", "room"}, [](const Row& row) { return Datum(row.room); }},
      {{"REQUESTS", "requests"},
       [](const Row& row) { return ResourcesDatum(row.requests); },
       [](const Row& row, Time) {
         std::vector<std::string> amounts;
         for (const auto& [name, amount] : row.requests) {
           amounts.push_back(name + '=' + amount.ToString());
         }
         return PlainCell(amounts);
       }},
  };
  return kColumns;
}

const std::vector<Column<fit::Spot>>& SpotColumns() {
  using Row = fit::Spot;
  static const std::vector<Column<Row>> kColumns = {
      {{"NODE", "node"}, [](const Row& row) { return Datum(row.node); }},
      RoleColumn<Row>(),
      {{"PODS", "pods"}, [](const Row& row) { return Datum(row.pods); }},
      {{"MODEL", "models"}, [](const Row& row) { return NamesDatum(row.models, row.takes_cards); }},
  };
  return kColumns;
}

const std::vector<Column<fit::Loss>>& LossColumns() {
  using Row = fit::Loss;
  static const std::vector<Column<Row>> kColumns = {
      RoleColumn<Row>(),
      {{"CAUSE", "cause"}, [](const Row& row) { return Datum(CodeOf(row.cause)); }},
      {{"NODES", "nodes"}, [](const Row& row) { return Datum(row.nodes); }},
      {{"LIMITED", "limited", Shown::kWide}, [](const Row& row) { return Datum(row.limited); }},
      {{"", "withRoom", Shown::kNever}, [](const Row& row) { return Datum(row.with_room); }},
      {{"SUCH_AS", "examples", Shown::kWide},
       [](const Row& row) { return Datum(row.names); },
       [](const Row& row, Time) {
         return row.names.empty() ? Cell(kNone) : FewNames(row.names, row.nodes);
       }},
      {{"DETAIL", "message"}, [](const Row& row) { return Datum(row.detail); }},
  };
  return kColumns;
}

const std::vector<Column<fit::Finding>>& FindingColumns() {
  using Row = fit::Finding;
  static const std::vector<Column<Row>> kColumns = {
      {{"CAUSE", "cause"}, [](const Row& row) { return Datum(row.code); }},
      RoleColumn<Row>(),
      {{"MESSAGE", "message"}, [](const Row& row) { return Datum(row.message); }},
  };
  return kColumns;
}

const std::vector<Column<fit::Blocker>>& BlockerColumns() {
  using Row = fit::Blocker;
  static const std::vector<Column<Row>> kColumns = {
      {{"NAMESPACE", "namespace"}, [](const Row& row) { return Datum(row.namespace_name); }},
      {{"JOB", "job.name"},
       [](const Row& row) { return Datum(row.job.name); },
       [](const Row& row, Time) {
         return Cell(row.is_hidden ? row.job.name : row.job.kind + '/' + row.job.name);
       }},
      {{"", "job.kind", Shown::kNever}, [](const Row& row) { return NullIfEmpty(row.job.kind); }},
      {{"", "job.uid", Shown::kNever}, [](const Row& row) { return NullIfEmpty(row.job.uid); }},
      {{"", "hidden", Shown::kNever}, [](const Row& row) { return Datum(row.is_hidden); }},
      {{"PODS", "podCount"}, [](const Row& row) { return Datum(row.pod_count); }},
      {{"", "pods", Shown::kNever},
       [](const Row& row) { return row.is_hidden ? Datum() : Datum(row.pods); }},
      {{"CARDS", "cards"},
       [](const Row& row) { return Datum(row.cards); },
       [](const Row& row, Time) { return ShareCell(row.cards); }},
      {{"RUNNING_FOR", "since"},
       [](const Row& row) { return TimeDatum(row.since); },
       [](const Row& row, Time now) {
         return row.since ? Cell(FormatAge(row.since, now)) : PlainCell({});
       }},
      {{"IDLE", "idle"},
       [](const Row& row) { return Datum(row.idle); },
       [](const Row& row, Time) {
         if (row.is_ending) return Cell("ending", Tone::kGood);
         return !row.idle ? PlainCell({}) : *row.idle ? Cell("yes", Tone::kGood) : Cell("no");
       }},
      {{"", "ending", Shown::kNever}, [](const Row& row) { return Datum(row.is_ending); }},
      {{"NODES", "nodes"},
       [](const Row& row) { return Datum(row.nodes); },
       [](const Row& row, Time) { return FewNames(row.nodes, row.nodes.size()); }},
  };
  return kColumns;
}

const std::vector<Column<fit::Quote>>& QuoteColumns() {
  using Row = fit::Quote;
  static const std::vector<Column<Row>> kColumns = {
      {{"SOURCE", "source"}, [](const Row& row) { return NullIfEmpty(row.source); }},
      {{"REASON", "reason"}, [](const Row& row) { return NullIfEmpty(row.reason); }},
      {{"MESSAGE", "message"}, [](const Row& row) { return Datum(row.message); }},
      {{"TIME", "time"}, [](const Row& row) { return TimeDatum(row.time); }},
      {{"COUNT", "count"}, [](const Row& row) { return Datum(row.count); }},
  };
  return kColumns;
}

}  // namespace xpuview::render
