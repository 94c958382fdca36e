// Where agents' reports arrive, and wait for their replies.
#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "server/call.h"
#include "state/fleet.h"

namespace xpuview::server {

// Events of one agent, in order, that are not on record yet.
struct AgentEvents {
  std::string node;
  std::string stream;
  std::vector<wire::Event> events;
};

// Thread-safe.
class AgentDesk {
 public:
  // `fleet` must outlive it. `record` is given each event once, and must not wait or call back.
  AgentDesk(state::Fleet& fleet, settings::AgentSettings settings,
            std::function<void(AgentEvents)> record)
      : fleet_(fleet), settings_(settings), record_(std::move(record)) {}

  // Answers the call, now or later. kAmbiguous if another agent has taken the node over.
  Status Receive(std::shared_ptr<Call> call, wire::Report report);
  // The stream's events up to that one are on record.
  void Acknowledge(const std::string& node, const std::string& stream, std::int64_t sequence);
  // Answers the calls that have waited long enough. Call it often.
  void Tick();
  // Drops the agents of nodes that are gone.
  void Keep(FunctionRef<bool(const std::string& node)> exists);
  // Answers all calls, and forgets how far each agent has got, as another replica takes them.
  void Abandon();
  // Answers all calls, and holds no more.
  void Close();

  struct Outcome {
    DeletionResult result;    // As much as was told.
    bool was_handed = false;  // If not, nothing was done.
  };
  // Hands the order to the node's agent, and waits for the result while `is_wanted`.
  Outcome Carry(const std::string& node, const DeletionOrder& order, FunctionRef<bool()> is_wanted);

 private:
  struct Errand {
    const DeletionOrder* order;
    std::string run;
    Outcome outcome;
    bool is_taken = false;
  };
  struct Line {
    std::string run;
    std::string replaced_run;
    std::int64_t number = 0;
    Milliseconds heard = 0;
    std::string stream;
    std::int64_t acknowledged = 0;
    std::vector<std::int64_t> unrecorded;  // In order. An agent's numbers may leap.
    bool is_draining = false;  // The agent has a new stream, which waits for those to be recorded.
    std::shared_ptr<Call> held;
    Milliseconds held_until = 0;
    std::list<Errand*> errands;
  };

  // These need the mutex.
  void TakeEvents(Line& line, wire::Report& report);
  static void Answer(Line& line, std::vector<std::string> lacks = {});

  state::Fleet& fleet_;
  const settings::AgentSettings settings_;
  const std::function<void(AgentEvents)> record_;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable progressed_;
  std::map<std::string, Line> lines_;
  bool is_closed_ = false;
};

}  // namespace xpuview::server
