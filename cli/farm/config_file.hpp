#pragma once

#include "base/log.hpp"
#include "base/settings.hpp"

namespace proofmill::cli {

/// A config, with the environment before the file. It is read once, since it may be a pipe.
struct ConfigFile {
  std::string path;  ///< Empty if the environment holds it all.
  Settings settings;
  std::string role;

  /// `role` is what the file must say that it is for, if it says. With none, any role will do, and it is told
  /// from the keys.
  [[nodiscard]] static ConfigFile open(const std::string& path, std::string_view role);

  /// Whether there is a file, or variables enough to stand for one.
  [[nodiscard]] static bool is_given(const std::string& path);
};

/// A relative path counts from the config's folder, or with no file from the working one.
[[nodiscard]] std::string beside(const std::string& config_path, const std::string& name);

[[nodiscard]] Seconds read_time(const Settings& settings, std::string_view key, Seconds otherwise,
                                Seconds least);

/// What a coordinator's config and a worker's say of logs, health, cores and crashes.
struct DaemonConfig {
  LogFormat log_format = LogFormat::text;
  LogLevel log_level = LogLevel::info;
  std::string health_file;
  std::optional<unsigned> cores;
  bool core_dumps = false;
  Seconds longest_proof{3'600};  ///< A worker's.
};

[[nodiscard]] DaemonConfig read_daemon_config(const ConfigFile& file);

}  // namespace proofmill::cli
