#pragma once

// One proof from several shards. Each of the five MSMs is linear in its points, so the sums over shares that
// tile the whole add up to the whole's, and are blinded once.

#include <optional>
#include <span>

#include "proofs/groth16/proof.hpp"

namespace proofmill::groth16 {

/// What a prover returns for these sums: a blinded proof, or for a shard's key a partial sum. That is as
/// secret as the witness, and has the same bytes wherever it is computed.
template <class Curve>
[[nodiscard]] Bytes conclude(const BlindingKey<Curve>& key, bool is_shard, const Sums<Curve>& sums);

/// The blinded proof of some partial sums, which nobody has verified. Nothing if one is malformed, or they
/// are of different keys. Any bytes are safe to pass.
[[nodiscard]] std::optional<Bytes> add_partial_sums(CurveId curve,
                                                    std::span<const std::span<const std::byte>> sums);

}  // namespace proofmill::groth16
