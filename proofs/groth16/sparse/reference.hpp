#pragma once

#include <span>
#include <stop_token>

#include "proofs/groth16/circuit.hpp"

namespace proofmill::groth16 {

/// One value for each row of a circuit, in the matrices' order of rows. Few of the values are distinct.
struct ReferenceVector {
  Buffer<std::uint32_t>
      places;  ///< For each row, 1 + its place in `values`, or 0 for zero. Empty if all are.
  Buffer<Coefficient> values;

  [[nodiscard]] bool is_zero() const { return places.empty(); }

  [[nodiscard]] Coefficient at(std::size_t row) const {
    return is_zero() || places[row] == 0 ? Coefficient{} : values[places[row] - 1];
  }
};

/// The values a₀ and b₀ that a sparse key expects of each row's two factors. A row that has them costs the
/// prover nothing in H's MSM. Any reference gives correct proofs, and the empty one expects zeros.
struct Reference {
  ReferenceVector a, b;
};

/// Gives each row the pair of factors that is commonest among the samples, or zeros if no pair repeats.
/// The reference can be read from the key, so the samples must be made up, and never a user's witnesses.
/// Throws once `stop` is set.
[[nodiscard]] Reference choose_reference(const Circuit& circuit, std::span<const PackedWitness> samples,
                                         const std::stop_token& stop = {});

/// The factors that a witness of zeros gives each row. It needs no samples. In a circuit of bits, such as
/// SHA-256, no other pair is commoner.
[[nodiscard]] Reference reference_of_zeros(const Circuit& circuit, const std::stop_token& stop = {});

/// The matrix whose product with a witness is `matrix`'s product less `reference`. It differs only in the
/// column of wire 0, which is the constant one.
[[nodiscard]] Matrix subtract_reference(CurveId curve, Matrix matrix, const ReferenceVector& reference);

/// The share of rows for which a sparse key's prover has a scalar in H's MSM, given this witness.
[[nodiscard]] double h_nonzero_share(const Circuit& sparse, const PackedWitness& witness);

}  // namespace proofmill::groth16
