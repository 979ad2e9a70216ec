#include "base/log.hpp"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <ctime>
#include <mutex>
#include <utility>

#include "base/standard_error.hpp"
#include "base/text.hpp"

namespace proofmill {
namespace {

constexpr std::array level_names{"debug", "info", "warning", "error"};
constexpr std::array spdlog_levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                   spdlog::level::err};

thread_local const LogScope* innermost = nullptr;
std::atomic<LogFormat> chosen_format = LogFormat::brief;
std::mutex own_node_mutex;
std::string own_node;

spdlog::level::level_enum to_spdlog(LogLevel level) { return spdlog_levels[static_cast<std::size_t>(level)]; }

LogLevel from_spdlog(spdlog::level::level_enum level) {
  if (level <= spdlog::level::debug) return LogLevel::debug;
  if (level == spdlog::level::info) return LogLevel::info;
  return level == spdlog::level::warn ? LogLevel::warning : LogLevel::error;
}

std::string time_text(double unix_ms) {
  const auto ms = static_cast<std::int64_t>(unix_ms);
  const std::time_t seconds = ms / 1000;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T", &parts);
  return fmt::format("{}.{:03}Z", text.data(), ms % 1000);
}

/// The bytes of the well-formed UTF-8 character that starts the text, or 0.
std::size_t character_bytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes < 2 || bytes > 4 || bytes > text.size()) return 0;
  std::uint32_t code = lead & (0x7fU >> bytes);
  for (const char next : text.substr(1, bytes - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | static_cast<std::uint32_t>(next & 0x3f);
  }
  constexpr std::array<std::uint32_t, 5> least{0, 0, 0x80, 0x800, 0x1'0000};
  return code < least[bytes] || code > 0x10'ffff || (code >= 0xd800 && code < 0xe000) ? 0 : bytes;
}

/// A JSON string. A byte that is not UTF-8 becomes the replacement character.
std::string in_quotes(std::string_view text) {
  std::string out = "\"";
  while (!text.empty()) {
    const std::size_t bytes = character_bytes(text);
    const auto code = static_cast<unsigned char>(text[0]);
    if (bytes == 0 || code < 0x20 || code == 0x7f) {
      out += fmt::format("\\u{:04x}", bytes == 0 ? 0xfffdU : code);
    } else {
      if (code == '"' || code == '\\') out += '\\';
      out += text.substr(0, bytes);
    }
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return out + '"';
}

std::string json_value(std::string_view name) { return name.empty() ? "null" : in_quotes(name); }

std::string text_value(std::string_view name) {
  if (name.empty()) return "-";
  const auto is_plain = [](char letter) {
    return letter > ' ' && letter < 0x7f && letter != '"' && letter != '=' && letter != '\\';
  };
  return std::ranges::all_of(name, is_plain) ? std::string(name) : in_quotes(name);
}

/// The logger is synchronous, so this runs on the thread that logs, inside its scopes.
class Sink final : public spdlog::sinks::base_sink<std::mutex> {
 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    const std::scoped_lock lock(own_node_mutex);
    LogSubject subject = LogScope::current();
    if (subject.node.empty()) subject.node = own_node;
    const std::chrono::duration<double, std::milli> time = message.time.time_since_epoch();
    write_standard_error(log_line(chosen_format, time.count(), from_spdlog(message.level), subject,
                                  {message.payload.data(), message.payload.size()}));
  }

  void flush_() override {}
};

}  // namespace

LogScope::LogScope(const LogSubject& subject)
    : job_(subject.job.empty() ? current().job : subject.job),
      partition_(subject.partition ? subject.partition : current().partition),
      node_(subject.node.empty() ? current().node : subject.node),
      outer_(std::exchange(innermost, this)) {}

LogScope::~LogScope() { innermost = outer_; }

LogSubject LogScope::current() {
  if (innermost == nullptr) return {};
  return {innermost->job_, innermost->partition_, innermost->node_};
}

void open_log() {
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("proofmill", std::make_shared<Sink>()));
  set_log_level(LogLevel::warning);
}

void set_log_format(LogFormat format) { chosen_format = format; }
LogFormat log_format() { return chosen_format; }
void set_log_level(LogLevel level) { spdlog::set_level(to_spdlog(level)); }
bool is_logged(LogLevel level) { return spdlog::should_log(to_spdlog(level)); }

void set_log_node(std::string name) {
  const std::scoped_lock lock(own_node_mutex);
  own_node = std::move(name);
}

void write_log(LogLevel level, const LogSubject& subject, std::string_view message) {
  const LogScope scope(subject);
  spdlog::default_logger_raw()->log(to_spdlog(level), spdlog::string_view_t(message.data(), message.size()));
}

std::string log_line(LogFormat format, double unix_ms, LogLevel level, const LogSubject& subject,
                     std::string_view message) {
  const char* const name = level_names[static_cast<std::size_t>(level)];
  if (format == LogFormat::brief) return fmt::format("{}: {}\n", name, printable(message));
  const auto partition = [&](const char* none) {
    return subject.partition ? std::to_string(*subject.partition) : none;
  };
  // The subject comes last, so that no message can pass for it.
  if (format == LogFormat::text) {
    return fmt::format("{} {}: {} [job={} partition={} node={}]\n", time_text(unix_ms), name,
                       printable(message), text_value(subject.job), partition("-"), text_value(subject.node));
  }
  return fmt::format(R"({{"time":"{}","level":"{}","job":{},"partition":{},"node":{},"message":{}}}{})",
                     time_text(unix_ms), name, json_value(subject.job), partition("null"),
                     json_value(subject.node), in_quotes(message), '\n');
}

}  // namespace proofmill
