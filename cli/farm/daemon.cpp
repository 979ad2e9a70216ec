#include "cli/farm/daemon.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <fstream>
#include <vector>

#include "base/file_error.hpp"
#include "base/log.hpp"

namespace proofmill::cli {

Daemon::Daemon() {
  if (log_format() == LogFormat::brief) set_log_format(LogFormat::text);
  set_log_level(is_logged(LogLevel::info) ? LogLevel::debug : LogLevel::info);
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }

  sigset_t signals{};
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  listener_ = std::jthread([this, signals](const std::stop_token& ended) {
    for (int signal = 0; sigwait(&signals, &signal) == 0 && !ended.stop_requested();) {
      if (!stopping_.request_stop()) _exit(128 + signal);
    }
  });
}

Daemon::~Daemon() {
  listener_.request_stop();
  pthread_kill(listener_.native_handle(), SIGINT);
}

void Daemon::wait() const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait(lock, stopping(), [] { return false; });
}

void Daemon::restart() {
  std::ifstream command_line("/proc/self/cmdline");
  std::vector<std::string> words;
  for (std::string word; std::getline(command_line, word, '\0');) words.push_back(word);
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  execv("/proc/self/exe", pointers.data());
  throw file_error("run again", "/proc/self/exe");
}

}  // namespace proofmill::cli
