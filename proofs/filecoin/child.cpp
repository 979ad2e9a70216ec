#include "proofs/filecoin/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/buffer.hpp"
#include "base/duration_text.hpp"
#include "base/error.hpp"
#include "base/scope_exit.hpp"
#include "base/text.hpp"

namespace proofmill::filecoin {
namespace {

constexpr std::size_t max_message_bytes = 1000;
constexpr int lent_descriptor = 3;

Error failure(const std::string& action, int code = errno) {
  return environment_error("cannot " + action + ": " + std::generic_category().message(code));
}

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw failure("make a pipe");
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
  }

  Descriptor reading, writing;
};

Descriptor file_of(std::span<const std::byte> bytes) {
  Descriptor file = make_memory_file(0);
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written = pwrite(file.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(done));
    if (written < 0 && errno != EINTR) throw failure("hold a program's input");
    done += static_cast<std::size_t>(std::max<ssize_t>(written, 0));
  }
  return file;
}

/// The program gets `files` as its descriptors from 0, but for the last if it is negative.
pid_t spawn(std::vector<std::string> arguments, const std::array<int, lent_descriptor + 1>& files) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int error = 0;
  int next = 0;
  for (const int file : files) {
    if (file >= 0 && error == 0) error = posix_spawn_file_actions_adddup2(&actions, file, next++);
  }
  if (error == 0) error = posix_spawn_file_actions_addclosefrom_np(&actions, next);
  // Filecoin's crates would read their settings from the working folder.
  if (error == 0) error = posix_spawn_file_actions_addchdir_np(&actions, "/");

  // A service manager sends SIGTERM to every process, and a worker that gets it finishes its work first.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGTERM);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  pid_t id = 0;
  std::array<char*, 1> environment{};
  if (error == 0)
    error = posix_spawn(&id, pointers[0], &actions, &attributes, pointers.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw failure("start " + arguments[0], error);
  return id;
}

/// Reads both pipes to their ends, and returns the start of what came through the second.
std::string drain(const Child& child, int output, int errors) {
  const TimePoint deadline = steady_now() + child.time_limit;
  std::array<pollfd, 2> pipes{{{output, POLLIN, 0}, {errors, POLLIN, 0}}};
  Bytes piece(1 << 16);
  std::string message;
  while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
    if (steady_now() > deadline)
      throw environment_error(child.arguments[0] + " took more than " + format_duration(child.time_limit));
    if (poll(pipes.data(), pipes.size(), 1000) <= 0) continue;
    pollfd& ready = pipes[0].revents != 0 ? pipes[0] : pipes[1];
    const ssize_t count = read(ready.fd, piece.data(), piece.size());
    const auto bytes = std::span(piece).first(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    if (count < 0 && errno != EINTR) throw failure("read a program's output");
    if (count == 0) {
      ready.fd = -1;
    } else if (ready.fd == output) {
      child.take_output(bytes);
    } else {
      message.append(reinterpret_cast<const char*>(bytes.data()),
                     std::min(bytes.size(), max_message_bytes - message.size()));
    }
  }
  return message;
}

int await(pid_t id) {
  int status = 0;
  while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace

Descriptor make_memory_file(std::size_t bytes) {
  Descriptor file(memfd_create("proofmill-filecoin", MFD_CLOEXEC));
  if (!file || ftruncate(file.get(), static_cast<off_t>(bytes)) != 0) throw failure("make a file in memory");
  return file;
}

Child::Ending Child::run() const {
  Pipe output;
  Pipe errors;
  pid_t id = spawn(arguments, {file_of(input).get(), output.writing.get(), errors.writing.get(), lent_file});
  const ScopeExit reap([&] {
    if (id != 0 && kill(id, SIGKILL) == 0) await(id);
  });
  output.writing = Descriptor();
  errors.writing = Descriptor();

  std::string message;
  {
    const std::stop_callback on_stop(stop, [id] { kill(id, SIGKILL); });
    message = drain(*this, output.reading.get(), errors.reading.get());
  }
  const int status = await(std::exchange(id, 0));
  message = printable(message.substr(0, message.find('\n')));
  if (WIFEXITED(status))
    return {WEXITSTATUS(status), "exited with code " + std::to_string(WEXITSTATUS(status)), message};
  const char* const signal = sigabbrev_np(WTERMSIG(status));
  return {-1, signal == nullptr ? "was killed" : std::string("was killed by SIG") + signal, message};
}

}  // namespace proofmill::filecoin
