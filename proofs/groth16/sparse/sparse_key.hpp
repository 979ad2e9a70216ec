#pragma once

// The sparse form of a key. It gives the same proofs, in four transforms where the ordinary
// form takes six, and with a zero scalar in H's MSM for each row whose factors equal the reference.
// docs/architecture/sparse-keys.md has the algebra.

#include <functional>

#include "proofs/groth16/key.hpp"
#include "proofs/groth16/sparse/butterfly_device.hpp"
#include "proofs/groth16/sparse/reference.hpp"

namespace proofmill::groth16 {

/// Lets an interrupted conversion resume. Between two stages, all that it has computed is in the points of
/// the key's H and L queries.
template <class Curve>
struct SparseStages {
  /// How many stages an earlier call finished, with the same reference. If any, the key's H and L points must
  /// be those that `on_stage` saw then.
  unsigned done = 0;

  /// Called, if set, after each of the first three stages, with the count of finished stages.
  std::function<void(unsigned done, const ProvingKey<Curve>& key)> on_stage;
};

/// How many points the H query of a key of this shape has between two stages.
[[nodiscard]] std::size_t h_size_after(const Shape& shape, unsigned stages_done);

/// About how many butterflies a conversion takes, if neither vector of the reference is zero.
[[nodiscard]] std::uint64_t estimate_butterflies(const Shape& shape, std::uint64_t terms);

/// The most memory that a conversion uses beside the key and the reference's samples.
[[nodiscard]] std::uint64_t conversion_bytes(const Shape& shape, std::uint64_t terms);

/// Converts a whole key that holds points. It takes six transforms of n points, or two with the empty
/// reference, and one more for snarkjs's form. `on_progress` is given the share of the work that is done, and
/// may throw to stop it.
template <class Curve>
[[nodiscard]] ProvingKey<Curve> make_sparse_key(ProvingKey<Curve> key, const Reference& reference,
                                                ButterflyDevice<Curve>& device,
                                                const std::function<void(double)>& on_progress,
                                                const SparseStages<Curve>& stages = {});

/// Converts a whole test key that holds logarithms, in about the time that making that key took.
[[nodiscard]] AnyKey make_sparse_test_key(AnyKey key, const Reference& reference);

}  // namespace proofmill::groth16
