#pragma once

// From an outline to the packed witness, on the card.

#include "gpu/arena.hpp"
#include "gpu/runtime.hpp"
#include "proofs/witness.hpp"

namespace proofmill::gpu {

/// Queues the copies of the masks to `packed`, and of the rest to `scratch`. Returns where the rest will be.
[[nodiscard]] const std::byte* upload_outline(const OutlinedWitness& witness, std::byte* packed,
                                              Arena scratch, const Stream& stream);

/// Queues the kernels that write the witness's list of values after its masks.
void fill_outline(const OutlinedWitness& witness, const std::byte* outline, std::byte* packed,
                  const Stream& stream);

}  // namespace proofmill::gpu
