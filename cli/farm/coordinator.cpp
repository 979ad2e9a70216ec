#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include "base/text.hpp"
#include "cli/farm/client.hpp"
#include "cli/farm/daemon.hpp"

namespace proofmill::cli {
namespace {

struct CoordinatorArguments {
  std::string config;
};

void coordinator(const CoordinatorArguments& arguments) {
  Daemon daemon;
  umask(077);  // SQLite makes its own files.
  const CoordinatorOptions options = read_coordinator_config(arguments.config);
  std::optional<std::string> failure;
  {
    const CoordinatorService service(options, [&](const std::string& cause) {
      failure = cause;
      daemon.stop();
    });
    spdlog::info("listening on {}, with its state in {}", options.listen.address(),
                 printable(options.ledger.state_folder));
    daemon.wait();
  }
  if (failure)
    throw environment_error("the coordinator stopped: " + *failure,
                            "start it again: no acknowledged job is lost");
  spdlog::info("stopped");
}

const Registration registration(21, [](Command root) {
  auto [command, arguments] = root.add("coordinator", "Run a farm's coordinator", coordinator);
  add_config(command, arguments.config, "coordinator.toml");
});

}  // namespace
}  // namespace proofmill::cli
