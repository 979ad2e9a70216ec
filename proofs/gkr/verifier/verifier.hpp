#pragma once

#include <optional>
#include <string>

#include "proofs/gkr/circuit.hpp"

namespace proofmill::gkr {

/// Checks that `part` proves that the circuit maps some private inputs and these public ones to the part's
/// outputs, and that the outputs that must be zero are zero. Unless the instances are public only, the
/// private inputs must be theirs too. Returns the reason if it does not. Any bytes are safe to pass as
/// `part`.
[[nodiscard]] std::optional<std::string> find_fault(const Circuit& circuit, const Instances& instances,
                                                    std::span<const std::byte> part);

/// The index of the first element that is not below the field's modulus, if there is one. `bytes` holds
/// elements as a file encodes them.
[[nodiscard]] std::optional<std::size_t> find_noncanonical(FieldId field, std::span<const std::byte> bytes);

}  // namespace proofmill::gkr
