#include "command/questions.h"

#include <algorithm>

#include "base/moment.h"
#include "base/text.h"
#include "command/inquiry.h"
#include "view/conceal.h"

namespace xpuview::command {
namespace {

constexpr Time kDay = 86'400;

Result<double> ThresholdOf(const std::string& given) {
  std::string_view text = Trim(given);
  const bool has_sign = ConsumeSuffix(text, "%");
  const double percent = ParseDouble(Trim(text)).value_or(0);
  constexpr double kFinest = 0.01;
  // 0.05 could be meant either way.
  if (percent >= (has_sign ? kFinest : 1) && percent <= 100) return percent / 100;
  return FailAs(ErrorKind::kUsage,
                "--below is a percentage from 0.01% to 100%, such as 5%, not '{}'", Excerpt(given));
}

}  // namespace

Result<Time> WindowOf(const std::string& text, std::string_view flag, Time usual) {
  constexpr Time kMostDays = 90;
  if (text.empty()) return usual;
  if (const auto span = ParseSpan(text); span > 0 && span <= kMostDays * kDay) return *span;
  // With fractions, as in 1.5d or 1d0.5h. A bare number could be of any unit.
  const std::size_t mark = text.find('d');
  const bool has_days = mark != std::string::npos;
  const std::optional<double> days = has_days ? ParseDouble(text.substr(0, mark)) : 0;
  const std::string rest = text.substr(mark + 1);
  const std::optional<Milliseconds> part = rest.empty() ? 0 : ParseDuration(rest);
  if (days >= 0 && days <= kMostDays && part && !IsDigit(text.back())) {
    const Time seconds = static_cast<Time>(*days * kDay) + *part / 1000;
    if (seconds > 0 && seconds <= kMostDays * kDay) return seconds;
  }
  return FailAs(ErrorKind::kUsage, "{} is a time from 1s to {}d, such as 30m or 2h, not '{}'", flag,
                kMostDays, Excerpt(text));
}

Result<std::optional<Time>> UnusedForOf(const Options& options) {
  if (options.unused_for.empty()) return std::nullopt;
  if (const std::optional<Time> span = ParseSpan(options.unused_for)) return span;
  return FailAs(ErrorKind::kUsage, "--unused-for is a time with its unit, such as 14d, not '{}'",
                Excerpt(options.unused_for));
}

Result<view::IdleQuestion> IdleQuestionOf(const Options& options,
                                          const settings::Settings& settings) {
  view::IdleQuestion question{.prices = settings.prices, .currency = settings.currency};
  ASSIGN_OR_RETURN(question.window, WindowOf(options.window, "--for", question.window));
  if (!options.below.empty()) {
    ASSIGN_OR_RETURN(question.below, ThresholdOf(options.below));
  }
  return question;
}

Result<Period> PeriodOf(const Options& options, const settings::Settings& settings, Time now) {
  Period period;
  if (const std::string& name = options.zone.empty() ? settings.timezone : options.zone;
      !name.empty()) {
    const Result<Zone> zone = Zone::Parse(name);
    if (!zone) return Within("--tz", zone.error());
    period.zone = *zone;
  }
  const auto moment = [&](const std::string& text,
                          std::string_view flag) -> Result<std::optional<Time>> {
    if (text.empty()) return std::nullopt;
    const Result<Time> time = ParseMoment(text, period.zone, now);
    if (!time) return Within(flag, time.error());
    return *time;
  };
  if (!options.at.empty()) {
    if (!options.since.empty() || !options.until.empty()) {
      return FailAs(ErrorKind::kUsage, "give --at, or --since and --until, not both");
    }
    ASSIGN_OR_RETURN(period.since, moment(options.at, "--at"));
    period.until = period.since;
    return period;
  }
  ASSIGN_OR_RETURN(period.since, moment(options.since, "--since"));
  ASSIGN_OR_RETURN(period.until, moment(options.until, "--until"));
  if (period.until && period.since >= period.until) {
    return FailAs(ErrorKind::kUsage, "--since, {}, is not before --until, {}",
                  period.zone.Format(*period.since), period.zone.Format(*period.until));
  }
  return period;
}

Result<std::optional<Time>> CheckGroups(const std::vector<std::string>& groups, History& history,
                                        Context& context) {
  ASSIGN_OR_RETURN(ledger::GroupRecord record, history.ledger->Groups(history.clusters));
  bool is_whole = record.ungrouped_until < history.as_of;
  if (history.present) {
    is_whole = history.present->groups().known();
    for (const ResourceGroup& group : history.present->groups().all()) {
      record.names.push_back(group.name);
    }
    std::vector<Warning> warnings = history.present->provenance().warnings;
    std::erase_if(warnings, [](const Warning& warning) { return warning.source != kGroupsSource; });
    view::ConcealWarnings(warnings, {.sight = context.Sight()});
    history.warnings.insert(history.warnings.end(), warnings.begin(), warnings.end());
  } else {
    ASSIGN_OR_RETURN(const settings::Settings settings, context.Settings());
    for (const ResourceGroup& group : settings.catalog.groups.defined) {
      record.names.push_back(group.name);
    }
  }
  for (const std::string& name : groups) {
    if (std::count(record.names.begin(), record.names.end(), name) > 0) continue;
    if (is_whole) return Failure(NoSuchGroup(name, record.names));
    if (history.present) return Failure(GroupInDoubt(name));
    return FailAs(ErrorKind::kNotFound,
                  "cannot tell whether there is a group '{}', as the ledger lacks the groups that "
                  "its nodes are in now",
                  Excerpt(name));
  }
  return record.ungrouped_until;
}

Status RequireGroupsSince(const std::vector<std::string>& groups, std::optional<Time> since,
                          const Zone& zone, History& history, Context& context) {
  if (groups.empty()) return {};
  ASSIGN_OR_RETURN(const std::optional<Time> until, CheckGroups(groups, history, context));
  if (until && until >= since) {
    history.warnings.push_back(
        {"partial", "ledger", "",
         fmt::format("this leaves out the times before {} in which a node's group is not on record",
                     zone.Format(*until))});
  }
  return {};
}

}  // namespace xpuview::command
