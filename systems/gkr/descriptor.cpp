#include "systems/gkr/descriptor.hpp"

#include "systems/gkr/coordinator_side.hpp"
#include "systems/gkr/worker/loader.hpp"

namespace proofmill::gkr {
namespace {

/// The coordinator splits the file.
void read_input(const CircuitSpec& /*circuit*/, const ClientFile& file, InputSink& sink) {
  sink.add_file(file);
}

}  // namespace

SystemDescriptor descriptor() {
  return {
      .traits = {.id = SystemId{1}, .name = "gkr", .joins_results = true, .key_magic = "CIRCUIT"},
      .client = {.read_input = read_input, .result_files = {"proof.gkr", "public.gkr", "hashes.txt"}},
      .coordinator = {.make =
                          [](const SystemConfig& config) { return coordinator_side(config.memory_bytes); }},
      .worker = {.make = [](const SystemConfig& config) { return loader_factory(config.memory_bytes); }},
  };
}

}  // namespace proofmill::gkr
