// What the commands that read a cluster have in common.
#pragma once

#include <memory>

#include "cli/commands.h"
#include "render/list.h"
#include "render/sort.h"
#include "settings/settings.h"
#include "state/source.h"
#include "view/card_state.h"

namespace xpuview::cli {

inline constexpr unsigned kInquiryGroups =
    kAnswerGroup | kSourceGroup | kConnectionGroup | kGeneralGroup;

// The source that the options choose, asked for what a command needs.
class Inquiry {
 public:
  // Completes `needs` from the options: names, selector, namespace, settings and whether to follow.
  // `settings` is for a command that has read them already, which may be a pipe.
  static Result<std::unique_ptr<Inquiry>> Open(const Options& options, state::Needs needs,
                                               std::optional<settings::Settings> settings = {});

  // The first call shows its progress.
  Result<state::Reading> Read();

  const state::Needs& needs() const { return needs_; }
  state::Source& source() { return *source_; }

 private:
  Status Connect(const Options& options);

  state::Needs needs_;
  state::Progress progress_;
  std::shared_ptr<kube::Credentials> credentials_;  // Null unless the cluster is live.
  std::unique_ptr<state::Source> source_;
  bool has_read_ = false;
};

Result<render::Style> StyleOf(const Options& options);
Result<settings::Settings> SettingsOf(const Options& options);
Result<view::HardwareFilter> HardwareOf(const Options& options);
// The values of a repeatable flag, each of which may be several between commas.
Result<std::vector<std::string>> ListOf(const std::vector<std::string>& values,
                                        std::string_view flag);

// Whether tables have the columns of usage: a source was named or found.
bool ShowsUsage(const state::Cluster& cluster);

// For an answer with no nodes in it: fails if that is because none could be read.
Status RequireNodes(const state::Cluster& cluster);

// Fails, as kubectl does, if the warnings say that an object asked for by name was not found.
Status RequireNamed(const std::vector<Warning>& warnings, const state::Needs& needs);

}  // namespace xpuview::cli
