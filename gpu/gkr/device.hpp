#pragma once

#include "gpu/commitment/queue.hpp"
#include "gpu/gkr/resident.hpp"
#include "proofs/gkr/prover.hpp"

namespace proofmill::gkr::card {

/// `run_part` of executor.cuh, with a card's kernels.
template <class F>
[[nodiscard]] PartOutcome prove_part(commitment::card::Queue& queue, const ResidentCircuit& resident,
                                     const Instances& instances, gpu::Arena arena, std::span<std::byte> part);

}  // namespace proofmill::gkr::card
