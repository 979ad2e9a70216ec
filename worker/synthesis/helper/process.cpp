#include "worker/synthesis/helper/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <vector>

#include "base/error.hpp"

namespace proofmill::helper {
namespace {

Error cannot_start(int code) {
  return environment_error("cannot start a synthesis helper: " + std::generic_category().message(code));
}

/// The node's environment may hold credentials, so a helper gets only what it reads.
std::vector<char*> helper_environment() {
  std::vector<char*> kept;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    for (const char* start : {"LD_LIBRARY_PATH=", "PROOFMILL_INTERPRET=", "PROOFMILL_PORTABLE_ARITHMETIC="}) {
      if (std::string_view(*variable).starts_with(start)) kept.push_back(*variable);
    }
  }
  kept.push_back(nullptr);
  return kept;
}

/// Not `fork`: the node has threads, and perhaps a CUDA context. Returns the node's end of the channel.
Descriptor spawn(pid_t& id) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw cannot_start(errno);
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  std::string name = "proofmill";
  std::string flag = command_flag;
  const std::array<char*, 3> arguments{name.data(), flag.data(), nullptr};
  const std::vector<char*> environment = helper_environment();

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  int error = posix_spawn_file_actions_adddup2(&files, theirs.get(), channel_descriptor);
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO && error == 0; ++stream) {
    error = posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  }
  if (error == 0) error = posix_spawn_file_actions_addclosefrom_np(&files, channel_descriptor + 1);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t blocked;
  sigemptyset(&blocked);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  if (error == 0)
    error = posix_spawn(&id, "/proc/self/exe", &files, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw cannot_start(error);
  return ours;
}

}  // namespace

Process::Process() : channel_(spawn(id_)) {}

Process::~Process() { finish(); }

void Process::kill() const {
  if (id_ != 0) ::kill(id_, SIGKILL);
}

// A process that is already dying keeps its own cause of death.
std::string Process::finish() {
  if (id_ == 0) return "ended";
  kill();
  int status = 0;
  pid_t waited = 0;
  do {
    waited = waitpid(id_, &status, 0);
  } while (waited < 0 && errno == EINTR);
  id_ = 0;
  if (waited < 0) return "ended";
  if (WIFEXITED(status)) return "exited with code " + std::to_string(WEXITSTATUS(status));
  const char* const signal = sigabbrev_np(WTERMSIG(status));
  return signal == nullptr ? "was killed" : std::string("was killed by SIG") + signal;
}

}  // namespace proofmill::helper
