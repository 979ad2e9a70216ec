#pragma once

#include "systems/groth16/synthesis/circom/calculation.hpp"
#include "systems/groth16/synthesis/helper/channel.hpp"

namespace proofmill::helper {

/// The most memory that `send_witness` uses for a witness of this many wires.
[[nodiscard]] std::size_t sending_bytes(std::uint32_t wires);

/// Asks the node for a buffer, packs the calculation's witness into it, and returns the packed size.
[[nodiscard]] std::size_t send_witness(circom::Calculation& calculation, Channel& channel);

}  // namespace proofmill::helper
