// All that a command has of the world, so that it gives the same answer here and in a server.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "command/options.h"
#include "ledger/ledger.h"
#include "model/deletion.h"
#include "settings/settings.h"
#include "state/source.h"
#include "view/sources.h"

namespace xpuview::command {

using Write = FunctionRef<Status(std::string_view)>;

// A server that runs notes every few seconds that it does, so it is away after this long.
inline constexpr Time kLongestLag = 30;

// A ledger, and how far it can be trusted just now.
struct History {
  ledger::Ledger* ledger = nullptr;
  std::vector<Warning> warnings;
  Time as_of = 0;
  std::optional<Time> stale_since;     // Nothing later is on record.
  std::optional<Warning> restriction;  // For an answer that is of all namespaces.
  std::optional<std::int64_t> most_report_rows;
  // It has the groups that there are now, with their warnings. Absent for a ledger by itself.
  std::optional<state::Cluster> present;
  bool lacks_pods = false;  // Those of the present could not all be read.
  // Else it is read directly and has several, so the one that it was opened for is like the rest.
  bool has_own_cluster = true;
  bool sees_other_clusters = false;
  ledger::Clusters clusters;  // That the answer is of, once they are chosen.

  // Takes what bears on a ledger that is told of such a cluster.
  void NoteGapsOf(const Provenance& provenance);
};

// The cluster of one context of the kubeconfig.
struct ContextSource {
  std::string context;
  Result<std::unique_ptr<state::Source>> source;
};

struct Page {
  std::size_t first = 0;
  std::size_t size = 0;
  std::string next;
};

// Of one run of a command, and used from its thread alone.
class Context {
 public:
  virtual ~Context() = default;

  // Fails with kStopped when the reader has gone, as `head` does.
  virtual Status Print(std::string_view text) = 0;
  // One line beside the answer.
  virtual void Note(std::string_view message) = 0;
  // Notes the first few warnings, except those that the last call had too, and the end of being
  // stale.
  virtual void Warn(const std::vector<Warning>& warnings);
  // Prints what `produce` gives, or for a `path` other than `-` writes it there and says `what`.
  virtual Status Save(const std::string& path, std::string_view what,
                      FunctionRef<Status(Write)> produce) = 0;
  // For an answer that is a verdict. It counts only if the command succeeds.
  virtual void SetExitStatus(int status) = 0;
  virtual bool HasColour() const = 0;
  virtual std::string LocalTime(Time time) const = 0;
  virtual Status Pause(Milliseconds duration) = 0;

  virtual Result<settings::Settings> Settings() = 0;
  // Completes `needs` with what only it knows: the default namespace, and whether to follow.
  virtual Result<std::unique_ptr<state::Source>> OpenSource(const Options& options,
                                                            state::Needs& needs) = 0;
  // Those of --contexts or --all-contexts, for a command about nodes. Each may be read on a thread
  // of its own.
  virtual Result<std::vector<ContextSource>> OpenContexts(const Options& /*options*/,
                                                          state::Needs& /*needs*/) {
    return FailAs(ErrorKind::kUsage, "a server reads one cluster");
  }
  // Its source's cluster, with the history of usage that `needs` has deferred.
  virtual state::Cluster WithHistory(state::Cluster cluster, const state::Needs& /*needs*/) {
    return cluster;
  }
  virtual Result<History> OpenHistory() = 0;
  // The same, for a command that goes on to choose among the ledger's clusters.
  virtual Result<History> OpenSharedHistory() { return OpenHistory(); }
  // For an answer that is of an earlier time than the history that was opened.
  virtual void SetAsOf(const History& /*history*/) {}
  // Absent unless a server runs the command.
  virtual std::optional<view::ServerFacts> Server() { return std::nullopt; }
  // Which of so many rows were asked for.
  virtual Result<Page> PageOf(std::size_t rows) { return Page{0, rows}; }
  // Whether a selector that admits no node gives an empty list. arena and kubectl call it an error.
  virtual bool TakesEmptyLists() const { return false; }
  // For a command that pages by itself.
  virtual void SetNext(const std::string& /*token*/) {}
  // The jobs that an ambiguous ID could be, for a reader that takes more than the error's words.
  virtual void SetCandidates(const std::vector<ledger::JobStatus>& /*jobs*/) {}

  // Empty for one who sees all.
  virtual ledger::Sight Sight() { return {}; }
  virtual Result<std::vector<ledger::CardSpan>> Retire(const std::string& node,
                                                       const std::string& uuid) = 0;
  // Ends the holds of the open faults that the search finds, and returns them.
  virtual Result<std::vector<Fault>> ClearFaults(const ledger::FaultSearch& /*search*/) {
    return FailAs(ErrorKind::kUsage, "only a server holds cards after a fault. Give --endpoint");
  }
  virtual Result<DeletionResult> Delete(const std::string& node, DeletionOrder order) = 0;

 private:
  std::set<std::string> standing_;
  bool stale_ = false;
};

bool IsStale(const std::vector<Warning>& warnings);

}  // namespace xpuview::command
