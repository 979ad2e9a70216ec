#pragma once

#include <optional>

#include "gpu/groth16/layout.hpp"

namespace proofmill::gpu {

/// How a BLS12-381 key would lie on an otherwise empty card of this size, from its counts alone. Nothing if
/// even streaming it leaves no room for the work. It needs no card.
[[nodiscard]] std::optional<KeyLayout> estimate_layout(const groth16::Shape& shape, std::uint32_t b_wires,
                                                       std::uint64_t matrix_terms, std::size_t card_bytes);

}  // namespace proofmill::gpu
