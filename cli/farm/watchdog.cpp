#include "cli/farm/watchdog.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <condition_variable>
#include <fstream>

#include "base/descriptor.hpp"
#include "base/duration_text.hpp"
#include "base/file_error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"

namespace proofmill::cli {
namespace {

constexpr Seconds usual_interval{5};
constexpr Seconds starting_interval{0.25};
constexpr std::string_view format_line = "proofmill health 1";

std::string_view variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// sd_notify's protocol, which systemd keeps stable so that a service need not link its library.
void notify(std::string_view message) {
  const std::string_view path = variable("NOTIFY_SOCKET");
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) return;
  std::ranges::copy(path, address.sun_path);
  if (path.starts_with('@')) address.sun_path[0] = '\0';
  const Descriptor line(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sendto(line.get(), message.data(), message.size(), MSG_DONTWAIT, reinterpret_cast<sockaddr*>(&address),
         static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size()));
}

Seconds check_interval() {
  const Seconds patience(std::strtod(std::string(variable("WATCHDOG_USEC")).c_str(), nullptr) / 1e6);
  return patience > Seconds{} ? std::min(usual_interval, patience / 4) : usual_interval;
}

/// It is not synced: a slow disk must not pass for a stuck daemon, and after a crash the file means nothing.
void write_health(const std::string& path, const Health& health) {
  const std::string staging = path + ".new";
  std::ofstream file(staging);
  file << format_line << '\n'
       << (health.state == Health::State::ready ? "ready" : "waiting") << '\n'
       << printable(health.text) << '\n';
  file.close();
  if (!file || rename(staging.c_str(), path.c_str()) != 0) throw file_error("write", path);
}

void report(const Health& health, const std::string& path) {
  std::string message = "STATUS=" + printable(health.text);
  if (health.state != Health::State::stuck) message += "\nWATCHDOG=1";
  if (health.state == Health::State::ready) message += "\nREADY=1";
  notify(message);
  try {
    if (health.state != Health::State::stuck && !path.empty()) write_health(path, health);
  } catch (const Error& error) {
    log_at(LogLevel::warning, {}, "{}", error.what());
  }
}

void watch(const std::function<Health()>& check, const std::string& path, const std::stop_token& ended) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  bool has_been_ready = false;
  for (bool was_stuck = false; !ended.stop_requested();) {
    const Health health = check();
    const bool is_stuck = health.state == Health::State::stuck;
    if (is_stuck != std::exchange(was_stuck, is_stuck))
      log_at(is_stuck ? LogLevel::error : LogLevel::info, {}, "{}: {}",
             is_stuck ? "unhealthy" : "healthy again", health.text);
    report(health, path);
    has_been_ready = has_been_ready || health.state == Health::State::ready;
    std::condition_variable_any().wait_for(lock, ended, has_been_ready ? check_interval() : starting_interval,
                                           [] { return false; });
  }
  if (!path.empty()) unlink(path.c_str());
}

struct HealthArguments {
  std::string file;
  std::string max_age = "60s";
  bool ready = false;
};

void health(const HealthArguments& arguments) {
  const Seconds max_age = parse_duration(arguments.max_age);
  const auto unhealthy = [](const std::string& cause) { return Error(ErrorKind::rejected, cause); };
  struct stat status{};
  if (stat(arguments.file.c_str(), &status) != 0) throw unhealthy(file_error("read", arguments.file).what());
  std::ifstream file(arguments.file);
  std::string format;
  std::string state;
  std::string text;
  if (!std::getline(file, format) || format != format_line || !std::getline(file, state) ||
      !std::getline(file, text))
    throw bad_input(arguments.file + " is not a health file", "name the config's health_file");
  const Seconds age(unix_ms() / 1e3 - static_cast<double>(status.st_mtim.tv_sec) -
                    static_cast<double>(status.st_mtim.tv_nsec) / 1e9);
  if (age > max_age) throw unhealthy("it was last healthy " + format_duration(age) + " ago");
  if (arguments.ready && state != "ready") throw unhealthy("it is not ready: " + text);
  fmt::print("{}\n", printable(text));
}

const Registration registration(43, [](Command root) {
  auto [command, arguments] = root.add("health", "Probe a coordinator or a worker on this host", health);
  command.positional("FILE", arguments.file, "Its config's health_file");
  command.flag("--ready", arguments.ready, "Fail also if it is sound but not serving");
  command.option("--max-age", arguments.max_age, "Fail if it has not been healthy for this long")
      .value_name("TIME");
});

}  // namespace

Watchdog::Watchdog(std::function<Health()> check, const std::string& health_file,
                   const std::stop_token& stopping)
    : on_stopping_(stopping, [] { notify("STOPPING=1"); }) {
  if (!health_file.empty()) write_health(health_file, {Health::State::waiting, "starting"});
  if (health_file.empty() && variable("NOTIFY_SOCKET").empty()) return;
  thread_ = std::jthread([check = std::move(check), health_file](const std::stop_token& ended) {
    watch(check, health_file, ended);
  });
}

}  // namespace proofmill::cli
