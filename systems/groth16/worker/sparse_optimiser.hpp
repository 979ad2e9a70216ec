#pragma once

#include <functional>
#include <limits>

#include "proofs/groth16/key.hpp"
#include "proofs/groth16/sparse/reference.hpp"
#include "proofs/key_optimiser.hpp"

namespace proofmill::groth16 {

/// What the sparse form needs from a circuit. The functions may throw once
/// their stop token is set. No witness that they use may be a user's.
struct SparseCircuit {
  Shape shape;
  std::uint64_t terms = 0;         ///< In all three matrices together.
  std::uint64_t key_bytes = 0;     ///< Including the memory that reading it needs.
  std::uint64_t sample_bytes = 0;  ///< The peak memory of `choose_reference`, beside its result.
  bool repays = false;             ///< Whether the sparse form saves enough for a node to make it unasked.

  /// It saves nothing on a larger packed witness than this.
  std::uint64_t max_gaining_witness_bytes = std::numeric_limits<std::uint64_t>::max();

  std::function<AnyKey(const std::stop_token&)> read_key;
  std::function<Reference(const Circuit&, const std::stop_token&)> choose_reference;

  /// A witness that is not among the reference's samples, so that H's MSM has scalars. For a key with a C
  /// matrix it must satisfy the circuit.
  std::function<PackedWitness()> make_check_witness;
};

/// For a key in snarkjs's form, whose circuit has no generator of sample witnesses.
[[nodiscard]] SparseCircuit sparse_circuit_without_samples(
    const Shape& shape, std::uint64_t file_bytes, std::function<AnyKey(const std::stop_token&)> read_key);

/// The optimised form of a Groth16 key is its sparse form (proofs/groth16/sparse/sparse_key.hpp).
[[nodiscard]] std::unique_ptr<const KeyOptimiser> make_sparse_optimiser(SparseCircuit circuit);

}  // namespace proofmill::groth16
