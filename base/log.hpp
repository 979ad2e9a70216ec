#pragma once

// The program's log, on standard error, through spdlog. Each of a daemon's lines says which job, partition
// and node it is about. A message may hold a user's text as it is: control characters are escaped on the way
// out.

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace proofmill {

enum class LogLevel : std::uint8_t { debug, info, warning, error };

enum class LogFormat : std::uint8_t {
  brief,  ///< "warning: …", for a command.
  text,   ///< With the time and the subject, for a daemon.
  json,   ///< The same, as one object a line.
};

/// What a line is about. A part that is left out is the enclosing LogScope's.
struct LogSubject {
  std::string_view job;
  std::optional<std::uint32_t> partition;
  std::string_view node;
};

/// While it lives, this thread's lines are about its subject, those written straight to spdlog too.
class LogScope {
 public:
  explicit LogScope(const LogSubject& subject);
  LogScope(const LogScope&) = delete;
  LogScope& operator=(const LogScope&) = delete;
  ~LogScope();

  /// It lasts as long as this thread's innermost scope.
  [[nodiscard]] static LogSubject current();

 private:
  std::string job_;
  std::optional<std::uint32_t> partition_;
  std::string node_;
  const LogScope* outer_;
};

/// Starts the log, brief and with warnings and errors only. Call it before any other thread starts.
void open_log();

void set_log_format(LogFormat format);
[[nodiscard]] LogFormat log_format();
void set_log_level(LogLevel level);
[[nodiscard]] bool is_logged(LogLevel level);

/// The node of every line that names no other.
void set_log_node(std::string name);

void write_log(LogLevel level, const LogSubject& subject, std::string_view message);

/// As it would be written, with its newline.
[[nodiscard]] std::string log_line(LogFormat format, double unix_ms, LogLevel level,
                                   const LogSubject& subject, std::string_view message);

/// `log_at(LogLevel::info, {.job = name}, "job {} accepted", name)`.
template <class... Values>
void log_at(LogLevel level, const LogSubject& subject, fmt::format_string<Values...> text,
            Values&&... values) {
  if (is_logged(level)) write_log(level, subject, fmt::format(text, std::forward<Values>(values)...));
}

}  // namespace proofmill
