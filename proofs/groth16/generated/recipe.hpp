#pragma once

// A generated circuit in a few bytes. Every host makes the same key and the same witnesses from it, so a test
// or a benchmark of any size sends nothing else.

#include <cstdint>

#include "proofs/groth16/circuit.hpp"

namespace proofmill::groth16 {

struct AnyKey;

struct Recipe {
  enum class Kind : std::uint8_t {
    dense,  ///< In snarkjs's form, on either curve.
    porep,  ///< In bellman's form on BLS12-381, from 256 constraints up.
  };

  Kind kind;
  CurveId curve;
  std::uint64_t constraints;
  std::uint64_t seed;

  friend bool operator==(const Recipe&, const Recipe&) = default;
};

/// Cheap. Throws if no such circuit can be made, as all of the functions below do.
[[nodiscard]] Shape shape_of(const Recipe& recipe);

/// About what the key takes in host memory.
[[nodiscard]] std::uint64_t key_bytes_of(const Recipe& recipe);

/// About what the points take whose logarithms the key holds.
[[nodiscard]] std::uint64_t expanded_bytes_of(const Recipe& recipe);

/// Its secrets come from the seed, so anyone can forge its proofs: it is for tests and benchmarks only.
[[nodiscard]] AnyKey make_key(const Recipe& recipe);

/// Those of the witness with this seed. Cheap.
[[nodiscard]] PublicSignals signals_of(const Recipe& recipe, std::uint64_t witness_seed);

/// What `make_witness` asks its allocator for. Cheap.
[[nodiscard]] std::size_t witness_bytes_of(const Recipe& recipe);

/// A satisfying witness, written straight into the allocator's memory. Its zeros and ones are the circuit's,
/// and each seed gives other full-size values.
[[nodiscard]] PackedWitness make_witness(const Recipe& recipe, std::uint64_t witness_seed,
                                         const WitnessAllocator& allocate);

}  // namespace proofmill::groth16
