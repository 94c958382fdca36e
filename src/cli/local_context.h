#pragma once

#include <memory>
#include <optional>

#include "cli/commands.h"

namespace xpuview::cli {

// This process's terminal, and the sources that its flags name.
class LocalContext final : public Context {
 public:
  // `options` must outlive it.
  explicit LocalContext(const Options& options) : options_(options) {}

  Status Print(std::string_view text) override;
  void Note(std::string_view message) override;
  Status Save(const std::string& path, std::string_view what,
              FunctionRef<Status(command::Write)> produce) override;
  void SetExitStatus(int status) override { exit_status_ = status; }
  bool HasColour() const override;
  std::string LocalTime(Time time) const override { return FormatLocalTime(time); }
  Status Pause(Milliseconds duration) override;

  Result<settings::Settings> Settings() override;
  // Its first reading shows its progress. It must not outlive the context.
  Result<std::unique_ptr<state::Source>> OpenSource(const Options& options,
                                                    state::Needs& needs) override;
  Result<std::vector<command::ContextSource>> OpenContexts(const Options& options,
                                                           state::Needs& needs) override;
  Result<command::History> OpenHistory() override;
  Result<command::History> OpenSharedHistory() override;
  Result<std::vector<ledger::CardSpan>> Retire(const std::string& node,
                                               const std::string& uuid) override;
  Result<DeletionResult> Delete(const std::string& node, DeletionOrder order) override;

  // The same without usage or progress.
  Result<std::unique_ptr<state::Source>> OpenObjects(const Options& options, state::Needs& needs);
  // Null unless a live cluster was opened.
  const std::shared_ptr<kube::Credentials>& credentials() const { return credentials_; }
  int exit_status() const { return exit_status_; }

 private:
  // Each is opened for that cluster, or for an empty name the usual one.
  Result<command::History> HistoryOfObjects(const std::string& cluster);
  // With `or_any`, a ledger is opened also if it has no usual cluster.
  Result<command::History> HistoryOf(const std::string& cluster, bool or_any);

  const Options& options_;
  std::optional<settings::Settings> settings_;  // Read once, as it may be a pipe.
  state::Progress progress_;
  std::shared_ptr<kube::Credentials> credentials_;
  std::unique_ptr<ledger::Ledger> ledger_;
  int exit_status_ = 0;
};

// Of --request-timeout; 0 for none.
Result<Milliseconds> RequestTimeoutOf(const Options& options);

// By --db, else $XPUVIEW_DB. Empty if neither names one.
std::string NamedLedger(const command::Options& options);

}  // namespace xpuview::cli
