// What the commands that read a cluster have in common.
#pragma once

#include <memory>

#include "cli/commands.h"
#include "render/list.h"
#include "render/sort.h"
#include "state/source.h"
#include "view/card_state.h"

namespace xpuview::cli {

inline constexpr unsigned kInquiryGroups =
    kAnswerGroup | kSourceGroup | kConnectionGroup | kGeneralGroup;

// The source that the options choose, asked for what a command needs.
class Inquiry {
 public:
  // Completes `needs` from the options: names, selector, namespace, settings and whether to follow.
  // `catalog` is for a command that has read the settings already, which may be a pipe.
  static Result<std::unique_ptr<Inquiry>> Open(const Options& options, state::Needs needs,
                                               std::optional<Catalog> catalog = {});

  // The first call shows its progress.
  Result<state::Reading> Read();

  const state::Needs& needs() const { return needs_; }
  state::Source& source() { return *source_; }

 private:
  Status Connect(const Options& options);

  state::Needs needs_;
  state::Progress progress_;
  std::unique_ptr<state::Source> source_;
  bool has_read_ = false;
};

Result<render::Style> StyleOf(const Options& options);
Result<Catalog> CatalogOf(const Options& options);
Result<view::HardwareFilter> HardwareOf(const Options& options);
// The values of a repeatable flag, each of which may be several between commas.
Result<std::vector<std::string>> ListOf(const std::vector<std::string>& values,
                                        std::string_view flag);

// For an answer with no nodes in it: fails if that is because none could be read.
Status RequireNodes(const state::Cluster& cluster);

// Fails, as kubectl does, if the warnings say that an object asked for by name was not found.
Status RequireNamed(const std::vector<Warning>& warnings, const state::Needs& needs);

}  // namespace xpuview::cli
