#include "agent/agent.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/prctl.h>

#include <algorithm>
#include <thread>

#include "agent/collectors.h"
#include "agent/reporter.h"
#include "base/log.h"
#include "base/text.h"
#include "host/files.h"

namespace xpuview::agent {
namespace {

// By default each thread gets an arena of its own, and any stack or arena a huge page.
void SpareMemory() {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
#ifdef __GLIBC__
  constexpr int kLargeBlock = 128 << 10;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, kLargeBlock);
#endif
}

void ReturnFreeMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

// It is never joined, as it may be stuck for good.
std::future<void> Launch(std::string_view name, std::function<void()> work) {
  std::promise<void> end;
  std::future<void> ended = end.get_future();
  std::thread([title = std::string(name), run = std::move(work), told = std::move(end)]() mutable {
    pthread_setname_np(pthread_self(), title.c_str());
    run();
    told.set_value();
  }).detach();
  return ended;
}

// Returns the ends of those that write their own files as they stop.
std::vector<std::future<void>> LaunchCollectors(const std::shared_ptr<Workplace>& place) {
  const auto is_on = [&](std::string_view name) {
    const std::vector<std::string_view>& chosen = place->setup.collectors;
    return std::find(chosen.begin(), chosen.end(), name) != chosen.end();
  };
  for (const std::string_view name : kHostCollectors) {
    if (!is_on(name)) place->board.TurnOff(name);
  }
  std::vector<std::future<void>> writers;
  for (const auto& it : {std::pair(collector::kNvml, &driver::NewNvml),
                         {collector::kDcmi, &driver::NewDcmi},
                         {collector::kAmd, &driver::NewAmd}}) {
    if (!is_on(it.first)) continue;
    Launch(it.first,
           [place, it] { CollectCards(*place, it.first, *it.second(place->setup.host_root)); });
  }
  for (const auto& it : {std::pair(collector::kKernel, &CollectKernelLog),
                         {collector::kKubelet, &CollectKubelet},
                         {collector::kImages, &CollectImages},
                         {collector::kData, &CollectData},
                         {collector::kMounts, &CollectMounts},
                         {collector::kMachine, &CollectMachine}}) {
    if (!is_on(it.first)) continue;
    std::future<void> ended = Launch(it.first, [place, it] { it.second(*place); });
    if (it.first == collector::kImages || it.first == collector::kData) {
      writers.push_back(std::move(ended));
    }
  }
  Launch("containers", [place] { NameContainers(*place); });
  return writers;
}

// The watchdog's loop.
void Watch(Workplace& place, FunctionRef<bool(Milliseconds)> await_end) {
  constexpr Milliseconds kTick = 1000;
  constexpr int kTicksInMinute = 60;
  std::int64_t dropped = place.events.dropped();
  int quiet = 0;
  for (std::int64_t tick = 0; !await_end(kTick); ++tick) {
    place.board.Tick(Uptime());
    place.orders.Tick(Uptime());
    if (tick % kTicksInMinute == 1) ReturnFreeMemory();
    quiet = std::max(quiet - 1, 0);
    if (quiet > 0 || place.events.dropped() == dropped) continue;
    quiet = kTicksInMinute;
    dropped = place.events.dropped();
    Log(Level::kError, "events were dropped", {{"total", std::to_string(dropped)}});
  }
}

}  // namespace

Workplace::Workplace(Setup given)
    : setup(std::move(given)),
      state_folder(setup.state_folder.empty() ? host::Under(setup.host_root, "/var/lib/xpuview")
                                              : setup.state_folder),
      events([this] { board.Announce(); }),
      orders(board, events, setup.allows_delete),
      owners(setup.host_root) {}

void Workplace::SetStateTrouble(std::string_view name, std::string trouble) {
  const std::lock_guard lock(mutex_);
  state_troubles_[name] = std::move(trouble);
}

std::vector<std::string> Workplace::StateTroubles() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> troubles;
  for (const auto& [name, trouble] : state_troubles_) AddUnique(troubles, trouble);
  return troubles;
}

Status Run(Setup setup, FunctionRef<bool(Milliseconds)> await_end) {
  using namespace std::chrono_literals;
  SpareMemory();
  const auto place = std::make_shared<Workplace>(std::move(setup));
  const auto reporter = std::make_shared<Reporter>(*place);

  const auto opening = std::make_shared<std::promise<Status>>();
  std::future<Status> opened = opening->get_future();
  std::future<void> saved =
      Launch(collector::kState, [place, opening] { KeepState(*place, *opening); });
  if (opened.wait_for(5s) == std::future_status::ready) {
    const Status status = opened.get();
    if (!status && status.error().kind == ErrorKind::kNotReady) return status;
  }
  place->events.Begin();
  Log(Level::kInfo, "starting",
      {{"version", XPUVIEW_VERSION},
       {"node", place->setup.node},
       {"endpoint", place->setup.server.server.ToString()},
       {"deletion", place->setup.allows_delete ? "allowed" : "off"}});
  std::vector<std::future<void>> writers = LaunchCollectors(place);
  writers.push_back(std::move(saved));
  const std::future<void> reported = Launch("reporter", [place, reporter] { reporter->Run(); });

  Watch(*place, await_end);

  Log(Level::kInfo, "stopping");
  place->stop.Request();
  place->owners.Close();
  place->orders.Close(500);
  reporter->Finish();
  reported.wait_for(1500ms);
  place->last_save.Request();
  place->events.Close();
  const auto deadline = std::chrono::steady_clock::now() + 1s;
  for (const std::future<void>& ended : writers) ended.wait_until(deadline);
  return {};
}

}  // namespace xpuview::agent
