#pragma once

#include "cli/command.hpp"
#include "cli/farm/config.hpp"

namespace proofmill::cli {

struct WorkerArguments {
  std::string config;
  std::optional<std::string> name, data_folder, devices;
  std::optional<std::uint64_t> memory_bytes;
  gpu::Tuning tuning;
  bool timeline = false;
};

void add_worker_options(Command command, WorkerArguments& arguments);

/// `adjust` may change the config once the engines are open.
void run_worker(const WorkerArguments& arguments, const std::function<void(WorkerConfig&)>& adjust);

}  // namespace proofmill::cli
