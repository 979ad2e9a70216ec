#pragma once

// Satisfiable circuits of any size, from a seed, for benchmarks and tests.

#include <cstdint>
#include <functional>

#include "proofs/groth16/circuit.hpp"
#include "proofs/witness_source.hpp"

namespace proofmill::groth16 {

struct GeneratedCircuit {
  Circuit circuit;  ///< With its C matrix.
  std::uint64_t constraints;
  PackedWitness::Reader read_witness;

  /// Packs the witness. It does not need `circuit`'s matrices, which may have been moved into a key.
  [[nodiscard]] PackedWitness witness(const WitnessAllocator& allocate) const {
    return {circuit.shape.wires, read_witness, allocate};
  }
};

inline constexpr std::uint32_t dense_public_signals = 1;

/// The worst case for a prover: every value is full-size, and every wire has a point in every query. A and B
/// have two entries a row.
[[nodiscard]] GeneratedCircuit generate_dense(CurveId curve, Form form, std::uint64_t constraints,
                                              std::uint64_t seed);

/// The constraints of one partition of Filecoin's 32 GiB PoRep, whose domain is 2^27.
inline constexpr std::uint64_t porep_constraints = 130'278'869;

/// That partition's shape at any size, in bellman's form on BLS12-381, with random columns. A, B and C have
/// 2.375, 1 and 2.17 entries a row; A touches 99.7% of the wires and B 25.4%; the witness is 49.5%
/// zeros, 49.5% ones and 1% full-size values, placed at random.
[[nodiscard]] GeneratedCircuit generate_porep_shaped(std::uint64_t constraints, std::uint64_t seed);

}  // namespace proofmill::groth16
