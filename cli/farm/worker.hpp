#pragma once

#include "cli/farm/config.hpp"
#include "cli/farm/daemon.hpp"

namespace proofmill::cli {

struct WorkerArguments : DaemonArguments {
  std::optional<std::string> name, data_folder, devices;
  std::optional<std::uint64_t> memory_bytes;
  gpu::Tuning tuning;
  bool timeline = false;
};

void add_worker_options(Command command, WorkerArguments& arguments);

/// The config, with the command line before it, and with a name and a data folder.
[[nodiscard]] WorkerConfig settle_worker_config(const ConfigFile& file, const WorkerArguments& arguments);

/// `adjust` may change the config once the engines are open.
void run_worker(const WorkerArguments& arguments, const std::function<void(WorkerConfig&)>& adjust);

}  // namespace proofmill::cli
