#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <cstdio>

#include "base/file_error.hpp"
#include "base/text.hpp"
#include "cli/command_line.hpp"

namespace proofmill::cli {
namespace {

void run(int count, const char* const* arguments) {
  // A closed pipe or a limit on file size should be an error with a cause, not a death by signal.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  spdlog::set_default_logger(spdlog::stderr_logger_mt("proofmill"));
  spdlog::set_pattern("%l: %v");
  spdlog::set_level(spdlog::level::warn);

  run_command_line(count, arguments);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw file_error("write", "standard output");
}

int report(const Error& error) {
  std::string text = "error: " + printable(error.what()) + "\n";
  if (!error.hint().empty()) text += "       " + printable(error.hint()) + "\n";
  std::fputs(text.c_str(), stderr);
  return static_cast<int>(error.kind());
}

}  // namespace
}  // namespace proofmill::cli

int main(int count, char** arguments) {
  try {
    proofmill::cli::run(count, arguments);
    return 0;
  } catch (...) {
    return proofmill::cli::report(proofmill::current_error());
  }
}
