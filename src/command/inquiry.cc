#include "command/inquiry.h"

#include <algorithm>

#include "base/text.h"

namespace xpuview::command {
namespace {

using Subject = state::Needs::Subject;

Status CheckNamespace(std::string_view name) {
  constexpr std::size_t kLongest = 63;
  if (name.size() <= kLongest && std::all_of(name.begin(), name.end(), [](char c) {
        return IsDigit(c) || c == '-' || (c >= 'a' && c <= 'z');
      })) {
    return {};
  }
  return FailAs(ErrorKind::kUsage,
                "'{}' cannot be a namespace: one has lower-case letters, digits and dashes",
                Excerpt(name));
}

// Also as `kubectl get -o name` prints them: node/gpu-1.
Result<std::vector<std::string>> NamesOf(const Options& options, Subject subject) {
  std::vector<std::string> names;
  for (std::string_view name : options.names) {
    const std::string kind = subject == Subject::kNodes ? "node" : "pod";
    if (!ConsumePrefix(name, kind + '/')) ConsumePrefix(name, kind + "s/");
    if (name.empty()) return FailAs(ErrorKind::kUsage, "a name is empty");
    AddUnique(names, name);
  }
  return names;
}

}  // namespace

Status CompleteNeeds(const Options& options, Context& context, state::Needs& needs) {
  RETURN_IF_ERROR(CheckNamespace(options.namespace_name));
  ASSIGN_OR_RETURN(needs.names, NamesOf(options, needs.subject));
  ASSIGN_OR_RETURN(needs.selector, Selector::Parse(options.selector));
  if (needs.subject == Subject::kPods && !options.all_namespaces) {
    needs.namespace_name = options.namespace_name;
  }
  ASSIGN_OR_RETURN(needs.groups, ListOf(options.groups, "--group"));
  if (!needs.groups.empty()) needs.group_use = state::Needs::GroupUse::kNeeded;
  ASSIGN_OR_RETURN(const settings::Settings settings, context.Settings());
  needs.catalog = settings.catalog;
  needs.sight = context.Sight();
  return {};
}

Result<std::unique_ptr<Inquiry>> Inquiry::Open(const Options& options, Context& context,
                                               state::Needs needs) {
  RETURN_IF_ERROR(CompleteNeeds(options, context, needs));
  auto inquiry = std::make_unique<Inquiry>();
  ASSIGN_OR_RETURN(inquiry->source_, context.OpenSource(options, needs));
  RETURN_IF_ERROR(RequireSight(needs.namespace_name, context.Sight()));
  inquiry->needs_ = std::move(needs);
  if (options.follow && !inquiry->source_->IsLive()) {
    context.Note("only a live cluster changes, so this prints once");
  }
  return inquiry;
}

Result<state::Reading> Inquiry::Read() {
  ASSIGN_OR_RETURN(state::Reading reading, source_->Read());
  if (!std::exchange(has_read_, true)) {
    RETURN_IF_ERROR(RequireGroups(needs_.groups, reading.cluster));
  }
  return reading;
}

Status RequireSight(const std::string& namespace_name, const ledger::Sight& sight) {
  RETURN_IF_ERROR(CheckNamespace(namespace_name));
  if (namespace_name.empty() || !sight || sight(namespace_name)) return {};
  return FailAs(ErrorKind::kForbidden, "you may not list the pods of namespace {}", namespace_name);
}

Status RequireFullSight(std::string_view for_what, Context& context) {
  const ledger::Sight sight = context.Sight();
  if (!sight || sight("")) return {};
  return FailAs(ErrorKind::kForbidden, "{} takes the right to list the pods of all namespaces",
                for_what);
}

Result<std::size_t> LimitOf(const Options& options, std::size_t usual, std::size_t most) {
  if (options.limit.empty()) return usual;
  const std::int64_t limit = ParseInt(options.limit).value_or(0);
  if (limit > 0 && static_cast<std::size_t>(limit) <= most) return static_cast<std::size_t>(limit);
  return FailAs(ErrorKind::kUsage, "--limit is a whole number from 1 to {}, not '{}'", most,
                Excerpt(options.limit));
}

bool ShowsUsage(const state::Cluster& cluster) {
  return cluster.usage() != nullptr && cluster.usage()->survey.attempted;
}

bool IsServed(const state::Cluster& cluster) { return cluster.faults() != nullptr; }

void NoteIfWithoutAgents(const state::Cluster& cluster, Context& context) {
  if (IsServed(cluster) || !cluster.hosts().empty()) return;
  context.Note("only a server has what agents report: give --endpoint or $XPUVIEW_ENDPOINT");
}

Status RequireNodes(const state::Cluster& cluster) {
  if (cluster.provenance().Of(Kind::kNode) != Coverage::kNone) return {};
  for (const Warning& warning : cluster.provenance().warnings) {
    if (warning.source == "nodes") {
      return FailAs(ErrorKind::kNotReady, "cannot tell without the nodes: {}", warning.message);
    }
  }
  return FailAs(ErrorKind::kNotReady, "cannot tell without the nodes");
}

Error NoSuchGroup(std::string_view name, std::vector<std::string> known) {
  constexpr std::size_t kMostNamed = 30;
  std::sort(known.begin(), known.end());
  known.erase(std::unique(known.begin(), known.end()), known.end());
  if (known.size() > kMostNamed) {
    known[kMostNamed - 1] = fmt::format("and {} more", known.size() - kMostNamed + 1);
    known.resize(kMostNamed);
  }
  return {ErrorKind::kNotFound,
          fmt::format("there is no group '{}'. {}", Excerpt(name),
                      known.empty() ? "There are none" : "The groups are: " + Join(known, ", "))};
}

Error GroupInDoubt(std::string_view name) {
  return {ErrorKind::kNotFound,
          fmt::format("cannot tell whether there is a group '{}', as the definitions cannot be "
                      "read. `xpuview groups` says why",
                      Excerpt(name))};
}

Status RequireGroups(const std::vector<std::string>& names, const state::Cluster& cluster) {
  const state::NodeGroups& groups = cluster.groups();
  if (!names.empty()) RETURN_IF_ERROR(RequireNodes(cluster));
  for (const std::string& name : names) {
    if (groups.Find(name) != nullptr) continue;
    if (!groups.known()) return Failure(GroupInDoubt(name));
    std::vector<std::string> known;
    for (const ResourceGroup& group : groups.all()) known.push_back(group.name);
    return Failure(NoSuchGroup(name, std::move(known)));
  }
  return {};
}

Status RequireNamed(const std::vector<Warning>& warnings, const state::Needs& needs) {
  std::vector<std::string> missing;
  for (const Warning& warning : warnings) {
    if (warning.code == "not-found" &&
        (warning.source == "nodes") == (needs.subject == Subject::kNodes) &&
        std::count(needs.names.begin(), needs.names.end(), warning.object) > 0) {
      AddUnique(missing, warning.object);
    }
  }
  return missing.empty() ? Status()
                         : FailAs(ErrorKind::kNotFound, "no answer for {}", Join(missing, ", "));
}

Result<std::vector<std::string>> ListOf(const std::vector<std::string>& values,
                                        std::string_view flag) {
  std::vector<std::string> list;
  for (const std::string& value : values) {
    for (const std::string_view piece : Split(value, ',')) {
      if (Trim(piece).empty()) return FailAs(ErrorKind::kUsage, "a value of {} is empty", flag);
      AddUnique(list, Trim(piece));
    }
  }
  return list;
}

state::Needs WithNodeFacts(state::Needs needs) {
  needs.group_use = state::Needs::GroupUse::kShown;
  needs.usage = needs.usage_at_hand = true;
  return needs;
}

state::Needs ApartFromUsage(state::Needs needs, state::Cluster& cluster) {
  std::erase_if(cluster.mutable_provenance().warnings,
                [](const Warning& warning) { return warning.source == kMetricsSource; });
  needs.usage = false;
  return needs;
}

Result<Options> WithNodesAsNames(Options options) {
  ASSIGN_OR_RETURN(const std::vector<std::string> nodes, ListOf(options.nodes, "--node"));
  options.names.insert(options.names.end(), nodes.begin(), nodes.end());
  return options;
}

Result<view::HardwareFilter> HardwareOf(const Options& options) {
  view::HardwareFilter filter;
  ASSIGN_OR_RETURN(filter.models, ListOf(options.models, "--model"));
  ASSIGN_OR_RETURN(filter.vendors, ListOf(options.vendors, "--vendor"));
  return filter;
}

Result<render::Style> StyleOf(const Options& options, const Context& context) {
  const std::optional<render::Format> format =
      render::ParseFormat(options.output.empty() ? "table" : options.output);
  if (!format) {
    return FailAs(ErrorKind::kUsage, "there is no output format '{}'. The formats are: {}",
                  Excerpt(options.output), Join(render::kFormatNames, ", "));
  }
  render::Style style{*format, !options.no_headers, context.HasColour()};
  style.match = Trim(options.match);
  ASSIGN_OR_RETURN(style.omitted, ListOf(options.omitted, "omit"));
  if (!style.omitted.empty() && !render::IsDocument(*format)) {
    return FailAs(ErrorKind::kUsage, "only JSON and YAML can omit fields");
  }
  style.is_excerpt = !options.offset.empty();
  return style;
}

}  // namespace xpuview::command
