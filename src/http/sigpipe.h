#pragma once

#include <csignal>

namespace xpuview::http {

// For this thread, so that writing to a peer that has gone is only an error.
inline void BlockSigpipe() {
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
}

}  // namespace xpuview::http
