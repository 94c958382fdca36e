// The last word of each node's agent.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "model/host.h"
#include "settings/server_settings.h"
#include "state/cluster.h"
#include "state/peak_log.h"
#include "wire/report.h"

namespace xpuview::state {

// Thread-safe.
class Fleet {
 public:
  explicit Fleet(settings::AgentSettings settings, std::function<Milliseconds()> clock = Uptime)
      : settings_(settings), clock_(std::move(clock)) {}

  // Takes all of the report but its events, and returns the working collectors whose parts it
  // lacks. The first report of a run replaces all that is known.
  std::vector<std::string> Take(wire::Report& report, bool is_new_run);
  void Forget(const std::string& node);

  struct Wish {
    std::int64_t revision = 0;  // That of the first page of the last whole pass.
    std::string after;          // The last node of the page before.
    bool with_history = false;
  };
  // What has changed since, for another replica.
  wire::EchoPage Echoes(const Wish& wish);
  // Takes one of those. Should the agent come to report here, it is asked for its parts again.
  // False if it leaves out a part that is not here.
  bool Mirror(wire::Echo echo);

  // Each with its age as it is now.
  std::shared_ptr<const Hosts> Current();
  // As PeakLog's.
  void AddTraces(const History& history, CardReading& reading);

 private:
  struct Entry {
    std::shared_ptr<const Host> host;
    Milliseconds heard = 0;
    PeakLog peaks;
    std::int64_t dropped = 0;
    Milliseconds dropped_at = 0;
    std::int64_t revision = 0;
    struct Part {
      std::int64_t revision = 0;
      bool is_mirrored = false;
    };
    std::map<std::string_view, Part> parts;  // By collector.
  };
  // Completes the host, which has its parts, from the one before, and puts it in that one's place.
  void Install(const std::shared_ptr<Host>& host, Entry& entry);
  void Age(Entry& entry, Milliseconds now);

  const settings::AgentSettings settings_;
  const std::function<Milliseconds()> clock_;
  std::mutex mutex_;  // Guards the rest.
  std::map<std::string, Entry> entries_;
  std::uint64_t last_layout_ = 0;
  std::int64_t revision_ = 0;
  std::shared_ptr<const Hosts> current_;  // Null after a change.
  Milliseconds aged_at_ = 0;
};

}  // namespace xpuview::state
