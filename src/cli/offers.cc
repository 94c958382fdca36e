#include "cli/offers.h"

#include <algorithm>

#include "base/display.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/local_context.h"
#include "cli/parse.h"
#include "cli/remote.h"
#include "command/inquiry.h"
#include "scheme/scheme.h"
#include "view/rollup.h"
#include "view/top_node.h"

namespace xpuview::cli {
namespace {

using Words = std::vector<std::string>;

constexpr const char* kOfferFiles = ":files\n";

// The words that can follow `typed` in a command's name.
Words NextCommandWords(const Words& typed) {
  Words next;
  for (const Command& command : Commands()) {
    const std::vector<std::string_view> parts = Split(command.name, ' ');
    if (typed.size() < parts.size() && std::equal(typed.begin(), typed.end(), parts.begin())) {
      AddUnique(next, parts[typed.size()]);
    }
  }
  return next;
}

Words FlagNames(const Command* command) {
  const command::Groups groups =
      command != nullptr
          ? command->groups
          : command::kGeneralGroup | command::kSourceGroup | command::kConnectionGroup;
  Words names;
  for (const Flag* flag : ShownFlags(groups)) names.push_back(fmt::format("--{}", flag->name));
  return names;
}

Result<Words> ObjectNames(Options options, state::Needs::Subject subject) {
  Words names;
  if (std::count(options.files.begin(), options.files.end(), "-") > 0) return names;
  options.names.clear();
  options.follow = false;
  options.request_timeout = "3s";
  if (!EndpointOf(options).empty()) {
    return NamesAtEndpoint(
        subject == state::Needs::Subject::kPods ? command::PodsCommand() : command::NodesCommand(),
        options);
  }
  LocalContext context(options);
  ASSIGN_OR_RETURN(
      const auto inquiry,
      command::Inquiry::Open(options, context,
                             {.subject = subject, .every_pod = options.all, .holders = false}));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  if (subject == state::Needs::Subject::kPods) {
    for (const view::PodRow& row : view::Pods(reading.cluster, inquiry->needs()).rows) {
      names.push_back(row.pod->meta.name);
    }
  } else {
    for (const view::NodeRow& row : view::Nodes(reading.cluster, inquiry->needs()).rows) {
      names.push_back(row.name);
    }
  }
  return names;
}

Result<Words> GroupNames(Options options) {
  Words names;
  if (std::count(options.files.begin(), options.files.end(), "-") > 0) return names;
  options.names.clear();
  options.groups.clear();
  options.selector.clear();
  options.follow = false;
  options.request_timeout = "3s";
  if (!EndpointOf(options).empty()) return NamesAtEndpoint(command::GroupsCommand(), options);
  LocalContext context(options);
  ASSIGN_OR_RETURN(
      const auto inquiry,
      command::Inquiry::Open(options, context,
                             {.holders = false, .group_use = state::Needs::GroupUse::kShown}));
  ASSIGN_OR_RETURN(const state::Reading reading, inquiry->Read());
  for (const ResourceGroup& group : reading.cluster.groups().all()) names.push_back(group.name);
  return names;
}

Words OffersOf(Offer offer, const Invocation& call) {
  switch (offer) {
    case Offer::kFormats:
      return render::kFormatNames;
    case Offer::kModes:
      return view::ModeNames();
    case Offer::kColumns:
      if (call.command == nullptr || call.command->headings == nullptr) break;
      return render::SortNames(call.command->headings());
    case Offer::kGroupings:
      if (call.command == nullptr || call.command->name != "report") return view::kGroupingNames;
      return {"namespace", "job", "queue", "model", "node", "group", "cluster", "label:"};
    case Offer::kStates:
      return {"in_queue", "in_progress", "completed", "failed", "cancelled", "timed_out"};
    case Offer::kLevels:
      return {kFaultLevels.begin(), kFaultLevels.end()};
    case Offer::kVendors:
      return scheme::VendorNames();
    case Offer::kContexts:
      return kube::ContextNames(call.options.connection).value_or(Words());
    case Offer::kGroups:
      return GroupNames(call.options).value_or(Words());
    case Offer::kNodes:
      return ObjectNames(call.options, state::Needs::Subject::kNodes).value_or(Words());
    case Offer::kPods:
      return ObjectNames(call.options, state::Needs::Subject::kPods).value_or(Words());
    case Offer::kShells:
      return {"bash", "zsh"};
    case Offer::kCommands:
      return NextCommandWords(call.options.names);
    case Offer::kFiles:
    case Offer::kNothing:
      break;
  }
  return {};
}

}  // namespace

std::string Offers(Words words) {
  if (words.empty()) words.emplace_back();
  const std::string last = words.back();
  words.pop_back();

  // `lead` is what stays before the value: `--sort-by=model,-`.
  std::string lead;
  const Flag* flag = words.empty() ? nullptr : command::FindFlag(words.back());
  if (flag != nullptr && !flag->value.empty()) {
    words.pop_back();
  } else {
    const std::size_t equals = last.find('=');
    flag = equals == std::string::npos ? nullptr : command::FindFlag(last.substr(0, equals));
    if (flag != nullptr) lead = last.substr(0, equals + 1);
  }
  if (flag != nullptr && flag->offer == Offer::kFiles) return kOfferFiles;
  if (flag != nullptr && flag->offer == Offer::kColumns) {
    lead = last.substr(0, std::max(lead.size(), last.rfind(',') + 1));
    if (last[lead.size()] == '-') lead += '-';
  }

  words.emplace_back("--help");  // So that half a command parses.
  const Result<Invocation> call = Parse(std::move(words));
  if (!call) return "";
  const Offer for_names = call->command != nullptr ? call->command->offer : Offer::kCommands;
  if (flag == nullptr && for_names == Offer::kFiles && !last.starts_with('-')) return kOfferFiles;
  const Words values = flag != nullptr         ? OffersOf(flag->offer, *call)
                       : last.starts_with('-') ? FlagNames(call->command)
                                               : OffersOf(for_names, *call);
  std::string lines;
  for (const std::string& value : values) {
    if ((lead + value).starts_with(last)) lines += Printable(lead + value) + '\n';
  }
  return lines;
}

std::string OffersForKubectl(const Words& words) {
  // The last line tells the shell whether to offer paths: 0 is yes, and 4 is no.
  const std::string offers = Offers(words);
  if (offers == kOfferFiles) return ":0\n";
  // kubectl's scripts keep a leading `--flag=` themselves.
  const bool is_flag = !words.empty() && words.back().starts_with('-');
  const std::size_t equals = is_flag ? words.back().find('=') : std::string::npos;
  std::string lines;
  for (std::string_view offer : Split(offers, '\n')) {
    if (offer.empty()) continue;
    if (equals != std::string::npos) offer.remove_prefix(equals + 1);
    lines.append(offer).append("\n");
  }
  return lines + ":4\n";
}

}  // namespace xpuview::cli
