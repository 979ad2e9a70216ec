#pragma once

// Makes one proof from several shards. Each of the five MSMs is linear in its points. So if the shards'
// shares cover every point once, their sums add up to the whole proof's, which are then blinded once.

#include <optional>
#include <span>

#include "proofs/groth16/circuit.hpp"
#include "proofs/groth16/proof.hpp"

namespace proofmill::groth16 {

/// What a shard's prover returns. It is not blinded, so it is as secret as the witness. Every device computes
/// the same bytes for it.
template <class Curve>
[[nodiscard]] Bytes encode_partial_sum(const BlindingKey<Curve>& key, Form form, const Sums<Curve>& sums);

/// Whether a partial sum says that it is from a key's sparse form. The two forms divide H's and L's terms
/// among the shards differently, so their sums do not add up to a proof together.
[[nodiscard]] bool is_from_sparse_form(std::span<const std::byte> sum);

/// Adds partial sums and blinds the result. The proof is not verified. Returns nothing if a sum is malformed,
/// or if the sums are for different keys. Any bytes are safe to pass.
[[nodiscard]] std::optional<Bytes> add_partial_sums(CurveId curve,
                                                    std::span<const std::span<const std::byte>> sums);

}  // namespace proofmill::groth16
