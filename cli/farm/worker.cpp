#include "cli/farm/worker.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "actors/worker_service.hpp"
#include "cli/device_options.hpp"
#include "cli/farm/client.hpp"
#include "cli/farm/daemon.hpp"
#include "protocol/timeline_lines.hpp"
#include "worker/device_choice.hpp"
#include "worker/memory/host_memory.hpp"

namespace proofmill::cli {
namespace {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// A name may hold anything, and must not lead out of the folder.
std::string folder_for(std::string name) {
  const bool is_plain =
      std::ranges::all_of(name, [](char letter) { return letter != '/' && letter != '%'; }) &&
      !name.starts_with('.');
  return is_plain ? name : "%" + to_hex(sha256(std::as_bytes(std::span(name))));
}

WorkerConfig settle_config(const WorkerArguments& arguments) {
  WorkerConfig config = read_worker_config(arguments.config);
  LinkOptions& link = config.link;
  link.name = arguments.name.value_or(link.name.empty() ? host_name() : link.name);
  check_name("node", link.name);
  if (arguments.data_folder) link.data_folder = *arguments.data_folder;
  if (link.data_folder.empty())
    link.data_folder =
        std::filesystem::absolute(arguments.config).parent_path() / "workers" / folder_for(link.name);
  config.node.prepared_folder = link.data_folder + "/prepared";
  if (arguments.devices) {
    config.devices.clear();
    std::istringstream list(*arguments.devices);
    for (std::string device; std::getline(list, device, ',');) config.devices.push_back(device);
  }
  if (arguments.memory_bytes) config.node.memory_bytes = arguments.memory_bytes;
  if (arguments.tuning.memory_bytes) config.tuning.memory_bytes = arguments.tuning.memory_bytes;
  if (config.timeline || arguments.timeline) {
    config.node.on_trace = [name = link.name](const AttemptTrace& trace) {
      std::string text;
      for (const std::string& line : timeline_lines(trace, name)) text += line + "\n";
      std::fputs(text.c_str(), stderr);
    };
  }
  return config;
}

void worker(const WorkerArguments& arguments) {
  run_worker(arguments, [](WorkerConfig& /*config*/) {});
}

const Registration registration(22, [](Command root) {
  auto [command, arguments] = root.add("worker", "Prove for a farm", worker);
  add_worker_options(command, arguments);
});

}  // namespace

void add_worker_options(Command command, WorkerArguments& arguments) {
  add_config(command, arguments.config, "worker.toml");
  command.option("--name", arguments.name, "This node's name; the host's by default").value_name("NAME");
  command.option("--data-dir", arguments.data_folder, "Where to keep its certificate and keys")
      .value_name("DIR");
  command.option("--device", arguments.devices, "auto, cpu, cuda, or a list such as cuda:0,cuda:2");
  command
      .parsed(
          "--memory",
          [&arguments](const std::string& text) {
            arguments.memory_bytes = text == "auto" ? memory_budget({}) : parse_bytes(text);
          },
          "The budget for host memory: auto, or a size such as 64GiB")
      .value_name("SIZE");
  add_gpu_memory(command, arguments.tuning);
  command.flag("--timeline", arguments.timeline, "Log each partition's stages");
}

void run_worker(const WorkerArguments& arguments, const std::function<void(WorkerConfig&)>& adjust) {
  const Daemon daemon;
  WorkerConfig config = settle_config(arguments);
  const DiskFile claim = claim_data_folder(config.link.data_folder);
  config.node.engines = open_engines(config.devices, config.tuning);
  adjust(config);
  if (const std::uint64_t budget = memory_budget(config.node), held = resident_bytes(); budget <= held)
    throw bad_input(fmt::format("the memory budget is {}, and the process takes {} before any work",
                                format_bytes(budget), format_bytes(held)),
                    "raise --memory");
  for (const auto& engine : config.node.engines) spdlog::info("proving on {}", engine->name());
  // The engines are kept, since a broken one may not survive being closed.
  const auto broken = serve_farm(config.link, config.node, daemon.stopping());
  if (!broken) {
    spdlog::info("stopped");
    return;
  }
  spdlog::error("starting afresh, since {}", printable(*broken));
  std::this_thread::sleep_for(
      std::chrono::seconds(2));  // A card that always faults must not make this a spin.
  if (!daemon.stopping().stop_requested()) Daemon::restart();
}

}  // namespace proofmill::cli
