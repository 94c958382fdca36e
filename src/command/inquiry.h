// What the commands that read a cluster have in common.
#pragma once

#include <memory>

#include "command/command.h"
#include "render/list.h"
#include "render/match.h"
#include "render/sort.h"
#include "settings/settings.h"
#include "state/source.h"
#include "view/card_state.h"

namespace xpuview::command {

inline constexpr Groups kInquiryGroups = kAnswerGroup | kSelectorGroup | kNamespaceGroup |
                                         kSourceGroup | kConnectionGroup | kGeneralGroup;

inline constexpr Groups kHistoryGroups =
    kAnswerGroup | kLedgerGroup | kSourceGroup | kZoneGroup | kGeneralGroup;

// From the options: names, selector, groups, namespace and settings.
Status CompleteNeeds(const Options& options, Context& context, state::Needs& needs);

// The context's source, asked for what a command needs.
class Inquiry {
 public:
  // Completes `needs`, also with whether to follow.
  static Result<std::unique_ptr<Inquiry>> Open(const Options& options, Context& context,
                                               state::Needs needs);

  // The first fails if a group that was asked for does not exist.
  Result<state::Reading> Read();

  const state::Needs& needs() const { return needs_; }
  state::Source& source() { return *source_; }

 private:
  state::Needs needs_;
  std::unique_ptr<state::Source> source_;
  bool has_read_ = false;
};

// Drops the rows that are not on the page that was asked for.
template <typename Row>
Status KeepPage(std::vector<Row>& rows, render::Style& style, Context& context) {
  ASSIGN_OR_RETURN(Page page, context.PageOf(rows.size()));
  rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(page.first + page.size), rows.end());
  rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(page.first));
  style.next = std::move(page.next);
  return {};
}

// Matches and sorts the rows that the sheet was made of, and keeps that page of them.
template <typename Row>
Status Arrange(std::vector<Row>& rows, render::Sheet& sheet, const render::Order& order,
               render::Style& style, Context& context) {
  render::KeepMatches(style.match, sheet, rows);
  order.Sort(sheet, rows);
  RETURN_IF_ERROR(KeepPage(rows, style, context));
  sheet.rows = rows.size();
  return {};
}

// Fails unless the asker may see the pods of that namespace. An empty one passes.
Status RequireSight(const std::string& namespace_name, const ledger::Sight& sight);
Status RequireFullSight(std::string_view for_what, Context& context);
// Of --limit, up to `most`.
Result<std::size_t> LimitOf(const Options& options, std::size_t usual, std::size_t most);

Result<render::Style> StyleOf(const Options& options, const Context& context);
Result<view::HardwareFilter> HardwareOf(const Options& options);
// The values of a repeatable flag, each of which may be several between commas.
Result<std::vector<std::string>> ListOf(const std::vector<std::string>& values,
                                        std::string_view flag);

// `needs`, with what the facts of a node take beyond its cards.
state::Needs WithNodeFacts(state::Needs needs);
// To count by. Those facts say what is unknown of usage, so `cluster` loses its warnings of that.
state::Needs ApartFromUsage(state::Needs needs, state::Cluster& cluster);

// With the nodes of --node among its names.
Result<Options> WithNodesAsNames(Options options);

// Whether tables have the columns of usage: a source was named or found.
bool ShowsUsage(const state::Cluster& cluster);

// For an answer with no nodes in it: fails if that is because none could be read.
Status RequireNodes(const state::Cluster& cluster);

Error NoSuchGroup(std::string_view name, std::vector<std::string> known);
// While the definitions are unknown.
Error GroupInDoubt(std::string_view name);
// Fails unless each is a group, and names those that are.
Status RequireGroups(const std::vector<std::string>& names, const state::Cluster& cluster);

// Whether it is a running server's, which alone keeps holds and hears agents.
bool IsServed(const state::Cluster& cluster);

// Beside a table that agents would add to, says so if it is not a server's and has none.
void NoteIfWithoutAgents(const state::Cluster& cluster, Context& context);

// Fails, as kubectl does, if the warnings say that an object asked for by name was not found.
Status RequireNamed(const std::vector<Warning>& warnings, const state::Needs& needs);

}  // namespace xpuview::command
