#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace xpuview::server {

// Threads that take callers in turn, so that one with much to ask does not hold up the others.
// Thread-safe.
class Workers {
 public:
  struct Limits {
    std::size_t threads = 0;  // They start as they are needed.
    std::size_t running_each = 0;
    std::size_t waiting_each = 0;
  };
  explicit Workers(Limits limits) : limits_(limits) {}
  // Waits for what is running, and drops the rest.
  ~Workers();

  // False if that caller has too much waiting.
  bool Post(const std::string& caller, std::function<void()> work);

 private:
  struct Line {
    std::deque<std::function<void()>> waiting;
    std::size_t running = 0;
    bool has_turn = false;
  };
  using Lines = std::map<std::string, Line>;

  void Work();
  void OfferTurn(Lines::iterator line);

  const Limits limits_;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable posted_;
  Lines lines_;
  std::deque<Lines::iterator> turns_;
  std::size_t idle_ = 0;
  bool is_ending_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace xpuview::server
