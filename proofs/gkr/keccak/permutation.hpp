#pragma once

#include <array>
#include <memory>

#include "proofs/gkr/circuit.hpp"

namespace proofmill::gkr::keccak {

/// Lane (x, y) is number x + 5y.
using State = std::array<std::uint64_t, 25>;

/// Keccak-f[1600].
void permute(State& state);

/// The same as a circuit over M31. An instance's inputs are the bytes of a State, and its outputs are the
/// bits of the result, 30 to an element.
[[nodiscard]] Circuit make_circuit();

/// One that is made at the first call.
[[nodiscard]] const std::shared_ptr<const Circuit>& circuit();

inline constexpr std::uint32_t state_bits = 1600;
inline constexpr std::uint32_t output_bits = 30;
inline constexpr std::uint32_t output_count = (state_bits + output_bits - 1) / output_bits;

/// From one instance's outputs in a proof.
[[nodiscard]] State state_of_outputs(const std::byte* outputs);

}  // namespace proofmill::gkr::keccak
