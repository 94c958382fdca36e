#pragma once

#include <optional>
#include <string>

#include "base/moment.h"
#include "server/services.h"

namespace xpuview::server {

// Runs a command for one call, and answers it: with what the command prints, or with a transcript
// of all that it does.
class ServedContext final : public command::Context {
 public:
  // What the caller's terminal is like.
  struct Surroundings {
    bool is_transcript = false;
    bool colour = false;
    Zone zone;
    std::string home_namespace;
  };
  // `options` must outlive it.
  ServedContext(const command::Options& options, Surroundings around, Call& call,
                Services& services)
      : options_(options), around_(std::move(around)), call_(call), services_(services) {}

  // Given how the command has ended. It fails if it leaves the reply to its caller.
  Status Finish(const Status& outcome);

  Status Print(std::string_view text) override;
  void Note(std::string_view message) override;
  void Warn(const std::vector<Warning>& warnings) override;
  Status Save(const std::string& path, std::string_view what,
              FunctionRef<Status(command::Write)> produce) override;
  void SetExitStatus(int status) override;
  bool HasColour() const override { return around_.colour; }
  std::string LocalTime(Time time) const override;
  Status Pause(Milliseconds duration) override;

  Result<settings::Settings> Settings() override { return services_.settings; }
  Result<std::unique_ptr<state::Source>> OpenSource(const command::Options& options,
                                                    state::Needs& needs) override;
  state::Cluster WithHistory(state::Cluster cluster, const state::Needs& needs) override;
  Result<command::History> OpenHistory() override;
  void SetAsOf(const command::History& history) override;
  std::optional<view::ServerFacts> Server() override;
  Result<command::Page> PageOf(std::size_t rows) override;
  bool TakesEmptyLists() const override { return !around_.is_transcript && options_.names.empty(); }
  void SetNext(const std::string& token) override;
  void SetCandidates(const std::vector<ledger::JobStatus>& jobs) override {
    call_.SetCandidates(jobs);
  }
  ledger::Sight Sight() override;
  Result<std::vector<ledger::CardSpan>> Retire(const std::string& node,
                                               const std::string& uuid) override;
  Result<std::vector<Fault>> ClearFaults(const ledger::FaultSearch& search) override;
  Result<DeletionResult> Delete(const std::string& node, DeletionOrder order) override;

 private:
  std::string_view ContentType() const;
  // The request without its paging, which is the same for all pages.
  std::string Question() const;
  void AddHeader(std::string name, std::string value);

  const command::Options& options_;
  const Surroundings around_;
  Call& call_;
  Services& services_;
  std::string body_;  // That has yet to be sent.
  bool has_printed_ = false;
  bool has_deleted_ = false;
  bool is_stream_ = false;
  bool has_begun_ = false;
  std::optional<state::Cluster> cluster_;  // For later pages.
  std::optional<Time> history_as_of_;
  std::vector<std::string> warning_codes_;
};

}  // namespace xpuview::server
