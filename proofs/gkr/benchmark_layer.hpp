#pragma once

#include <optional>

#include "proofs/gkr/circuit.hpp"

namespace proofmill::gkr {

/// One layer of 2^log_size inputs and outputs, with out[i] = in[a]·in[b] + in[c]. Without a seed a, b and c
/// are all i, as in Expander's benchmark; with one, each is drawn at random.
[[nodiscard]] Circuit make_benchmark_layer(FieldId field, unsigned log_size,
                                           std::optional<std::uint64_t> seed);

/// Uniform elements of the field, as a witness has them.
void fill_with_elements(FieldId field, std::span<std::byte> bytes, std::uint64_t seed);

}  // namespace proofmill::gkr
