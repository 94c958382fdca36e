#include "metrics/promql.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "metrics/exporters.h"

namespace xpuview::metrics {
namespace {

std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    if (static_cast<unsigned char>(c) < ' ') {
      quoted += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      quoted += c;
    }
  }
  return quoted + '"';
}

// Between quotes, or else up to the next comma.
std::optional<std::string> TakeMatcherValue(std::string_view& rest) {
  if (!rest.starts_with('"') && !rest.starts_with('\'')) {
    const std::string_view value = rest.substr(0, rest.find(','));
    rest.remove_prefix(value.size());
    return Trim(value).empty() ? std::nullopt : std::optional(std::string(Trim(value)));
  }
  std::string value;
  for (std::size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == rest[0]) {
      rest = Trim(rest.substr(i + 1));
      return value;
    }
    const bool is_escape =
        rest[i] == '\\' && i + 1 < rest.size() && (rest[i + 1] == '\\' || rest[i + 1] == rest[0]);
    value += rest[is_escape ? ++i : i];
  }
  return std::nullopt;
}

std::optional<std::string> TakeMatcher(std::string_view& rest) {
  const std::string_view label = Trim(rest.substr(0, rest.find_first_of("=!")));
  if (label.empty() || IsDigit(label[0]) || label == "__name__" ||
      !std::all_of(label.begin(), label.end(),
                   [](char c) { return IsLetter(c) || IsDigit(c) || c == '_'; })) {
    return std::nullopt;
  }
  rest = Trim(Trim(rest).substr(label.size()));
  for (const std::string_view sign : {"=~", "!~", "!=", "==", "="}) {
    if (!ConsumePrefix(rest, sign)) continue;
    rest = Trim(rest);
    const std::optional<std::string> value = TakeMatcherValue(rest);
    if (!value || (!ConsumePrefix(rest, ",") && !rest.empty())) break;
    return fmt::format("{}{}{}", label, sign == "==" ? "=" : sign, Quoted(*value));
  }
  return std::nullopt;
}

std::vector<std::string> MetricNames(bool busy_only) {
  std::vector<std::string> names;
  for (const Exporter& exporter : Exporters()) {
    for (const Metric& metric : exporter.metrics) {
      if (busy_only && metric.gauge != Gauge::kBusy) continue;
      AddUnique(names, metric.name);
      AddUnique(names, fmt::format("{}{}", exporter.prefix, metric.name));
    }
  }
  return names;
}

std::string AnyOf(const Filter& filter, const std::vector<std::string>& names) {
  return filter.Select(fmt::format("__name__=~\"{}\"", Join(names, "|")));
}

std::string Named(const Filter& filter, std::string_view name) {
  return filter.Select(fmt::format("__name__=\"{}\"", name));
}

std::string Branch(std::string_view expression, std::string_view name) {
  return fmt::format(R"(label_replace({},"{}","{}","",""))", expression, kBranchLabel, name);
}

// Those that tell one measured thing from another, but not one target from another.
std::string IdentityLabels(const Exporter& exporter, const Metric& metric) {
  std::vector<std::string> labels = {"node"};
  std::vector<const LabelNames*> groups = {&exporter.uuid, &exporter.address, &exporter.index,
                                           &exporter.node, &exporter.part};
  if (metric.scope == Scope::kHolder) {
    groups.insert(groups.end(), {&exporter.namespace_name, &exporter.pod, &exporter.container});
  }
  for (const LabelNames* names : groups) {
    for (const std::string_view name : *names) {
      AddUnique(labels, name);
      if (metric.scope == Scope::kHolder) AddUnique(labels, fmt::format("exported_{}", name));
    }
  }
  AddUnique(labels, metric.only.label);
  return Join(labels, ",");
}

// Series of all the names that measure the same thing fill in for each other, as do those of
// successive targets.
void AddHoleBranches(const Filter& filter, const Exporter& exporter,
                     const std::vector<std::string>& names, std::int64_t step,
                     std::vector<std::string>& branches) {
  struct Alike {
    const Metric* metric = nullptr;  // That the result is filed under.
    std::vector<std::string> measured;
  };
  std::map<Scope, Alike> by_scope;
  for (const Metric& metric : exporter.metrics) {
    if (metric.gauge != Gauge::kBusy) continue;
    Alike& alike = by_scope[metric.scope == Scope::kHolderIfBeside ? Scope::kPart : metric.scope];
    if (alike.metric == nullptr ||
        (metric.only.label.empty() && !alike.metric->only.label.empty())) {
      alike.metric = &metric;
    }
    for (const std::string& name : names) {
      if (name != metric.name && name != fmt::format("{}{}", exporter.prefix, metric.name)) {
        continue;
      }
      AddUnique(alike.measured,
                fmt::format("max_over_time({}[{}s])>=0", Named(filter, name), kStaleAfter));
    }
  }
  for (const auto& [scope, alike] : by_scope) {
    if (alike.measured.empty()) continue;
    branches.push_back(
        Branch(fmt::format("count_over_time((count by({})({}))[{}s:{}s])<{}",
                           IdentityLabels(exporter, *alike.metric), Join(alike.measured, " or "),
                           step, kStaleAfter, step / kStaleAfter),
               fmt::format("{}@{}", alike.metric->name, exporter.name)));
  }
}

}  // namespace

Result<Filter> Filter::ParseAll(const std::vector<std::string>& texts) {
  // A query repeats it for each name, and must fit in a URL.
  constexpr std::size_t kLongest = 200;
  Filter filter;
  for (const std::string& text : texts) {
    std::string_view rest = Trim(text);
    if (rest.ends_with('}') && ConsumePrefix(rest, "{")) rest.remove_suffix(1);
    do {
      const std::optional<std::string> matcher = TakeMatcher(rest);
      if (!matcher) {
        return Fail("'{}' is not label matchers such as cluster=prod or env=~\"a|b\"",
                    Excerpt(text));
      }
      filter.matchers_ += ',' + *matcher;
      if (filter.matchers_.size() > kLongest) return Fail("the limit is {} characters", kLongest);
    } while (!Trim(rest).empty());
  }
  return filter;
}

std::string Filter::Select(std::string_view matcher) const {
  return fmt::format("{{{}{}}}", matcher, matchers_);
}

std::string ReadingsQuery(const Filter& filter, bool with_signs) {
  std::vector<std::string> names = MetricNames(false);
  for (const Exporter& exporter : Exporters()) {
    for (const Sign& sign : exporter.signs) {
      if (!with_signs) break;
      AddUnique(names, sign.name);
      AddUnique(names, fmt::format("{}{}", exporter.prefix, sign.name));
    }
  }
  return AnyOf(filter, names);
}

std::string TargetsQuery(const Filter& filter, bool thorough) {
  const std::vector<std::string> busy = MetricNames(true);
  // One at a time, since series that differ only by name would clash.
  std::vector<std::string> times;
  times.reserve(busy.size());
  for (const std::string& name : busy) {
    times.push_back(fmt::format("timestamp({})", Named(filter, name)));
  }
  std::vector<std::string> jobs;
  for (const Exporter& exporter : Exporters()) jobs.emplace_back(exporter.job);
  std::string down =
      filter.Select(fmt::format(R"(__name__="up",job=~"(?i).*({}).*")", Join(jobs, "|"))) + "==0";
  if (thorough) {
    down += fmt::format(
        " or ({}==0 and on(job,instance) count by(job,instance)(last_over_time({}[1h])))",
        Named(filter, "up"), AnyOf(filter, busy));
  }
  return Branch(fmt::format("max by(job,instance)({})", Join(times, " or ")), kScrapedBranch) +
         " or " + Branch(down, kDownBranch);
}

std::string PeaksQuery(const Filter& filter, const std::vector<std::string>& names,
                       std::int64_t step) {
  std::vector<std::string> branches;
  branches.reserve(names.size());
  for (const std::string& name : names) {
    branches.push_back(
        Branch(fmt::format("max_over_time({}[{}s])", Named(filter, name), step), name));
  }
  for (const Exporter& exporter : Exporters()) {
    if (step > kStaleAfter) AddHoleBranches(filter, exporter, names, step, branches);
  }
  return Join(branches, " or ");
}

std::string BusyQuery(const Filter& filter) { return AnyOf(filter, MetricNames(true)); }

std::vector<std::string> CardQueries(const Filter& filter, std::string_view vendor,
                                     const std::vector<std::string>& uuids) {
  std::vector<std::string> patterns;
  for (const std::string& uuid : uuids) {
    std::string& pattern = patterns.emplace_back();
    for (const char c : uuid) {
      if (Contains(R"(\.+*?()|[]{}^$)", {&c, 1})) pattern += '\\';
      pattern += c;
    }
  }
  std::map<std::string_view, std::vector<std::string>> names_by_label;
  for (const Exporter& exporter : Exporters()) {
    if (exporter.vendor != vendor) continue;
    for (const std::string_view label : exporter.uuid) {
      for (const Metric& metric : exporter.metrics) {
        AddUnique(names_by_label[label], metric.name);
        AddUnique(names_by_label[label], fmt::format("{}{}", exporter.prefix, metric.name));
      }
    }
  }
  std::vector<std::string> queries;
  queries.reserve(names_by_label.size());
  for (const auto& [label, names] : names_by_label) {
    queries.push_back(filter.Select(fmt::format("__name__=~\"{}\",{}=~{}", Join(names, "|"), label,
                                                Quoted(Join(patterns, "|")))));
  }
  return queries;
}

History HistoryFor(Time window, Time end) {
  constexpr Time kUsualStep = 60;
  constexpr Time kFewestSteps = 20;
  constexpr Time kMostSteps = 300;
  const Time longest = std::max({Time{1}, (window + kMostSteps - 1) / kMostSteps,
                                 std::min(kUsualStep, window / kFewestSteps)});
  // The steps may reach a little before the window, but never leave part of it out.
  const auto divide_up = [](Time a, Time b) { return (a + b - 1) / b; };
  const Time step = longest > kStaleAfter ? divide_up(longest, kStaleAfter) * kStaleAfter
                                          : divide_up(window, divide_up(window, longest));
  return {end, step, divide_up(std::max(window, kStaleAfter), step)};
}

}  // namespace xpuview::metrics
