#pragma once

// Selects the terms of a sparse key's H query, many of whose scalars are 0, 1 or −1. Only the card knows how
// many, so the host waits for its counts before it plans the MSM.

#include "gpu/groth16/selection.hpp"
#include "proofs/curve_id.hpp"

namespace proofmill::gpu {

/// Queues the counting of the scalars that are ±1, as `ones`, and of the others that are not zero. It adds to
/// `counts`, which are on the card.
void count_scalars(CurveId curve, std::span<const U256> scalars, TermCounts* counts, const Stream& stream);

/// Queues the listing of those scalars' places. The list stays allocated in `arena`.
[[nodiscard]] MsmTerms select_scalars(CurveId curve, std::span<const U256> scalars, TermCounts counts,
                                      Arena& arena, const Stream& stream);

}  // namespace proofmill::gpu
