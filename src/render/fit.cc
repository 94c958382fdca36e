#include "render/fit.h"

#include <algorithm>

#include "base/text.h"
#include "render/cells.h"
#include "render/fit_columns.h"

namespace xpuview::render {
namespace {

// The documents refer to these.
struct Sheets {
  Sheets(const fit::Answer& answer, Time now)
      : roles(SheetOf(RoleColumns(), answer.roles, now)),
        spots(SheetOf(SpotColumns(), answer.spots, now)),
        losses(SheetOf(LossColumns(), answer.losses, now)),
        findings(SheetOf(FindingColumns(), answer.findings, now)),
        blockers(SheetOf(BlockerColumns(), answer.blockers, now)) {
    if (answer.roles.size() > 1) return;
    spots.Hide("ROLE");
    losses.Hide("ROLE");
  }

  Sheet roles;
  Sheet spots;
  Sheet losses;
  Sheet findings;
  Sheet blockers;
};

Datum::Object FitMembers(const fit::Answer& answer, const Sheets& sheets) {
  return {{"fits", answer.fits},
          {"placed", answer.Placed()},
          {"wanted", answer.wanted},
          {"unevaluated", answer.unevaluated},
          {"atLeast", answer.at_least},
          {"atMost", answer.at_most},
          {"roles", ItemsOf(sheets.roles)},
          {"placements", ItemsOf(sheets.spots)},
          {"nodes", answer.nodes},
          {"lost", ItemsOf(sheets.losses)},
          {"findings", ItemsOf(sheets.findings)},
          {"blockers", ItemsOf(sheets.blockers)},
          {"blockersNote", NullIfEmpty(answer.blockers_note)}};
}

// Paragraphs of lines and tables.
class Page {
 public:
  explicit Page(const Style& style) : style_(style) {}

  void Begin() {
    if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
  }
  void Line(std::string_view line, std::size_t indent = 0, Tone tone = Tone::kPlain) {
    Table table(style_.colour, indent);
    table.AddRow({Cell(line, tone)});
    text_ += table.Take();
  }
  void Rows(std::string_view title, Sheet sheet, std::size_t most) {
    const std::size_t all = sheet.rows;
    if (all == 0) return;
    if (style_.format != Format::kWide) sheet.rows = std::min(all, most);
    Begin();
    Line(title);
    const std::string rows =
        RowStream({.format = style_.format, .colour = style_.colour}).Render(sheet);
    for (const std::string_view line : Split(rows, '\n')) {
      if (!line.empty()) text_ += fmt::format("  {}\n", line);
    }
    if (all > sheet.rows) {
      Line(fmt::format("and {} more, which -o wide shows", all - sheet.rows), 2);
    }
  }
  void Findings(const std::vector<fit::Finding>& findings) {
    if (!findings.empty()) Begin();
    for (const fit::Finding& finding : findings) {
      Line(finding.role.empty() ? finding.message
                                : fmt::format("{}: {}", finding.role, finding.message));
    }
  }
  void Unevaluated(const fit::Answer& answer) {
    if (answer.unevaluated.empty()) return;
    Begin();
    Line("Not evaluated:");
    for (const std::string& what : answer.unevaluated) Line(what, 2);
  }
  void Blockers(const fit::Answer& answer, const Sheets& sheets) {
    const std::size_t count = answer.blockers.size();
    Rows(fmt::format("Ending {} would make room{}:",
                     count == 1 ? "this job" : fmt::format("these {} jobs", count),
                     answer.unevaluated.empty() ? "" : ", by what was weighed"),
         sheets.blockers, count);
    if (answer.blockers_note.empty()) return;
    if (count == 0) Begin();
    Line(answer.blockers_note);
  }
  std::string Take() && { return std::move(text_); }

 private:
  const Style& style_;
  std::string text_;
};

std::string Verdict(const fit::Answer& answer) {
  const std::string pods = Plural(answer.wanted, "pod");
  const std::string all = answer.wanted == 1 ? "the pod" : "all " + pods;
  const std::optional<std::int64_t> room =
      answer.roles.size() == 1 ? answer.roles[0].room : std::nullopt;
  if (answer.fits == true) {
    return fmt::format("Yes: {} can be placed.{}", all,
                       room > answer.wanted && room < fit::kMostPods
                           ? fmt::format(" The nodes have room for {}.", *room)
                           : "");
  }
  const std::string_view word = answer.fits == false ? "No" : "Cannot tell";
  if (answer.at_least == answer.wanted) {
    return fmt::format("{}: {} can be placed by what was weighed, but not all was.", word, all);
  }
  return fmt::format("{}: {} of {} can be placed.", word,
                     answer.Placed()
                         ? std::to_string(answer.at_least)
                         : fmt::format("from {} to {}", answer.at_least, answer.at_most),
                     pods);
}

std::string Headline(const fit::Why& why) {
  using namespace fit::stage;
  const std::string subject =
      fmt::format("{} {}/{}", why.subject.kind, why.namespace_name, why.subject.name);
  if (why.stage == kRunning) return subject + " is not waiting: it is running.";
  if (why.stage == kEnded) return subject + " is not waiting: it has ended.";
  if (why.stage == kIdle) return subject + " has no pods, and is not known to be waiting for any.";
  const std::string pod = why.subject.Is("", "Pod") ? subject : subject + " has a pod that";
  if (why.stage == kRefused) return pod + " was refused by its node.";
  if (why.stage == kStarting) return pod + " is scheduled, but is not running.";
  const std::string_view state = why.stage == kQueued ? "waiting for its pods" : why.stage;
  if (!why.since || why.since > why.as_of) return fmt::format("{} is {}.", subject, state);
  return fmt::format("{} has been {} for {}.", subject, state, FormatAge(why.since, why.as_of));
}

std::string Attribution(const fit::Quote& quote, Time now) {
  std::vector<std::string> remarks;
  AddUnique(remarks, quote.reason);
  if (quote.time && quote.time <= now) remarks.push_back(FormatAge(quote.time, now) + " ago");
  if (quote.count > 1) remarks.push_back(fmt::format("{} times", *quote.count));
  return fmt::format("From {}{}:", quote.source.empty() ? "an event" : quote.source,
                     remarks.empty() ? "" : " (" + Join(remarks, ", ") + ')');
}

}  // namespace

std::string RenderFit(const fit::Answer& answer, const FitSubject& subject, const Style& style) {
  constexpr std::size_t kMostRows = 10;
  const Sheets sheets(answer, answer.as_of);
  if (IsDocument(style.format)) {
    Datum::Object members = FitMembers(answer, sheets);
    members.Append({{"namespace", NullIfEmpty(subject.namespace_name)},
                    {"kind", NullIfEmpty(subject.kind)},
                    {"name", NullIfEmpty(subject.name)},
                    {"minimum", subject.minimum > 0 ? Datum(subject.minimum) : Datum()},
                    {"warnings", WarningsDatum(answer.warnings)},
                    {"asOf", FormatTime(answer.as_of)}});
    return Document(std::move(members), style.format);
  }
  Page page(style);
  page.Line(Verdict(answer), 0,
            !answer.fits   ? Tone::kWarning
            : *answer.fits ? Tone::kGood
                           : Tone::kBad);
  if (subject.minimum > 0 && subject.minimum <= answer.at_least &&
      answer.at_least < answer.wanted) {
    page.Line(fmt::format("That is enough for its minimum of {}.", Plural(subject.minimum, "pod")));
  }
  std::vector<fit::Finding> others = answer.findings;
  std::erase_if(others, [&](const fit::Finding& finding) {
    return std::ranges::count(answer.losses, finding.message, &fit::Loss::detail) > 0;
  });
  page.Findings(others);
  page.Unevaluated(answer);
  if (answer.roles.size() > 1) page.Rows("Its pods:", sheets.roles, fit::kMostShapes);
  page.Rows("One way to place them:", sheets.spots, kMostRows);
  page.Rows(fmt::format("Nodes lost, of {}:", answer.nodes), sheets.losses, sheets.losses.rows);
  page.Blockers(answer, sheets);
  return std::move(page).Take();
}

std::string RenderWhy(const fit::Why& why, const Style& style) {
  const fit::Answer none;
  const fit::Answer& answer = why.fit ? *why.fit : none;
  const Sheets sheets(answer, why.as_of);
  if (IsDocument(style.format)) {
    const Sheet findings = SheetOf(FindingColumns(), why.findings, why.as_of);
    const Sheet quotes = SheetOf(QuoteColumns(), why.quotes, why.as_of);
    return Document(
        Datum::Object{{"namespace", why.namespace_name},
                      {"kind", why.subject.kind},
                      {"name", why.subject.name},
                      {"state", why.stage},
                      {"since", TimeDatum(why.since)},
                      {"cause", why.findings.empty() ? Datum() : Datum(why.findings[0].code)},
                      {"findings", ItemsOf(findings)},
                      {"events", ItemsOf(quotes)},
                      {"fit", why.fit ? Datum(FitMembers(answer, sheets)) : Datum()},
                      {"warnings", WarningsDatum(why.warnings)},
                      {"asOf", FormatTime(why.as_of)}},
        style.format);
  }
  Page page(style);
  page.Line(Headline(why), 0, Tone::kHeading);
  page.Findings(why.findings);
  if (answer.wanted > 1 && answer.fits == false && answer.Placed() > 0) {
    page.Line(
        fmt::format("There is room for {} of the {} that wait.", answer.at_least, answer.wanted));
  }
  for (const fit::Quote& quote : why.quotes) {
    page.Begin();
    page.Line(Attribution(quote, why.as_of));
    page.Line(quote.message, 2);
  }
  if (why.findings.empty() || why.findings[0].code != fit::code::kUnknown) page.Unevaluated(answer);
  if (style.format == Format::kWide) {
    page.Rows(fmt::format("Nodes lost, of {}:", answer.nodes), sheets.losses, sheets.losses.rows);
  }
  page.Blockers(answer, sheets);
  return std::move(page).Take();
}

}  // namespace xpuview::render
