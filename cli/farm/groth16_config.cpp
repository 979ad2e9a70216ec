#include "cli/farm/groth16_config.hpp"

#include "coordinator/systems/groth16_system.hpp"

namespace proofmill::cli {

ProgramLimits read_confinement(const ConfigFile& config) {
  return {.allow_unconfined = config.settings.flag("allow_unconfined").value_or(false)};
}

void add_groth16(const ConfigFile& config, CoordinatorOptions& coordinator) {
  const auto read_table = [limits = read_confinement(config)](const std::string& path,
                                                              const std::string& name,
                                                              std::uint32_t public_signals) {
    return WitnessProgram::open(path, {name, limits})->public_inputs(public_signals);
  };
  coordinator.ledger.systems[System::groth16] = groth16_system(read_table);
}

}  // namespace proofmill::cli
