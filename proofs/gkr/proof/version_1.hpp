#pragma once

// A proof file of version 1 is not verified. Its outputs are compared with the circuit's own, which needs the
// whole witness.

#include <optional>
#include <string>

#include "proofs/gkr/circuit.hpp"

namespace proofmill::gkr {

/// The size of one output. Over M31, random coefficients were from the cubic extension.
[[nodiscard]] std::size_t version_1_output_bytes(const Circuit& circuit);

/// Why the outputs in a file of version 1 are not those of these instances, or nothing if they are. Any bytes
/// are safe to pass.
[[nodiscard]] std::optional<std::string> find_version_1_fault(const Circuit& circuit,
                                                              const Instances& instances,
                                                              std::span<const std::byte> file);

}  // namespace proofmill::gkr
