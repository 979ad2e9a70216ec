#pragma once

#include <optional>

#include "proofs/gkr/circuit.hpp"

namespace proofmill::gkr {

/// One layer of 2^log_size inputs and outputs, with out[i] = in[a]·in[b] + in[c]. Without a seed a, b and c
/// are all i, as in Expander's benchmark; with one, each is drawn at random.
[[nodiscard]] Circuit make_benchmark_layer(FieldId field, unsigned log_size,
                                           std::optional<std::uint64_t> seed);

/// It only asserts that its first input less itself is zero, so nearly all of its proof's work is the
/// commitment.
[[nodiscard]] Circuit make_idle_circuit(FieldId field, unsigned log_inputs);

/// Fills `bytes` with uniformly random field elements, encoded as in a witness file.
void fill_with_elements(FieldId field, std::span<std::byte> bytes, std::uint64_t seed);

}  // namespace proofmill::gkr
