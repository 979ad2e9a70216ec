#pragma once

#include <stop_token>
#include <thread>

namespace proofmill::cli {

/// What a long-running command sets up: a log with times, descriptors for many peers, and a stop that SIGTERM
/// or SIGINT sets. A second signal ends the process at once. Make it before any other thread, and have one at
/// a time.
class Daemon {
 public:
  Daemon();
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  ~Daemon();

  [[nodiscard]] std::stop_token stopping() const { return stopping_.get_token(); }
  void stop() { stopping_.request_stop(); }
  void wait() const;

  /// Replaces the process with a new run of the same command line.
  [[noreturn]] static void restart();

 private:
  std::stop_source stopping_;
  std::jthread listener_;
};

}  // namespace proofmill::cli
