#pragma once

#include <functional>

#include "coordinator/systems/proof_system.hpp"
#include "proofs/groth16/circom/input_table.hpp"

namespace proofmill {

/// Reads the public part of a witness program's table of inputs, in a confined process.
using InputTableReader = std::function<circom::InputTable(const std::string& path, const std::string& name,
                                                          std::uint32_t public_signals)>;

/// Unlike the one that is made with no reader, it takes circuits that have a witness program.
[[nodiscard]] std::shared_ptr<const ProofSystem> groth16_system(InputTableReader read_table);

}  // namespace proofmill
