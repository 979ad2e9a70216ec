#pragma once

#include <stop_token>
#include <thread>

#include "cli/command.hpp"
#include "cli/farm/config_file.hpp"

namespace proofmill::cli {

struct DaemonArguments {
  std::string config;
  std::optional<std::string> log_format;
};

void add_daemon_options(Command command, DaemonArguments& arguments, const char* config_name);

/// What a long-running command sets up: a log with times that never holds it up, descriptors for many peers,
/// no core dumps, and a stop that SIGTERM, SIGINT or SIGHUP sets. A further SIGTERM or SIGINT ends the
/// process at once. Make it before any other thread, and have one at a time.
class Daemon {
 public:
  explicit Daemon(const DaemonArguments& arguments);
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  ~Daemon();

  /// Sets the log as the config says, where the command line has not; limits the threads; may allow dumps.
  [[nodiscard]] DaemonConfig configure(const ConfigFile& file) const;

  [[nodiscard]] std::stop_token stopping() const { return stopping_.get_token(); }
  void stop() { stopping_.request_stop(); }

  /// Whether it is stopping by then.
  [[nodiscard]] bool wait_for(Seconds time) const;

  /// Replaces the process with a new run of the same command line.
  [[noreturn]] static void restart();

 private:
  bool is_verbose_, has_format_;
  std::stop_source stopping_;
  std::jthread listener_;
};

}  // namespace proofmill::cli
