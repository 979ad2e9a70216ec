#pragma once

#include <string>

#include "proofs/gkr/circuit.hpp"

namespace proofmill::gkr {

inline constexpr unsigned required_security_bits = 100;

/// The round-by-round soundness of a part with this many instances, from the parameters that its verifier
/// uses.
[[nodiscard]] double security_bits(const Circuit& circuit, std::uint64_t instances);

/// Throws if the circuit's degree in its random coefficients would take its proofs below the required bits.
void require_sound(const Circuit& circuit, const std::string& name);

}  // namespace proofmill::gkr
