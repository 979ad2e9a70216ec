#pragma once

#include <string>

#include "proofs/groth16/circuit.hpp"

namespace proofmill::circom {

/// The circuit in a .r1cs file, in snarkjs's form, with its C matrix and its public rows.
[[nodiscard]] groth16::Circuit read_r1cs(const std::string& path);

}  // namespace proofmill::circom
