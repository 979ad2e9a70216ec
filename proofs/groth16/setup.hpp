#pragma once

#include "proofs/groth16/key.hpp"

namespace proofmill::groth16 {

/// A key for `circuit`, which must have its C matrix, from secrets drawn in this process. Whoever holds the
/// result can forge proofs, since its queries are logarithms: it is for tests and benchmarks only.
[[nodiscard]] AnyKey make_test_key(Circuit circuit);

/// The same from a seed, so that every host makes one key. Whoever knows the seed can forge proofs.
[[nodiscard]] AnyKey make_seeded_key(Circuit circuit, std::uint64_t seed);

}  // namespace proofmill::groth16
