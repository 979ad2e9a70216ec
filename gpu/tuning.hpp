#pragma once

#include <optional>

namespace proofmill::gpu {

/// Overrides for choices that otherwise follow from the card and the size. Benchmarks use them to check the
/// cost model, and tests to reach the paths of large inputs with small ones.
struct Tuning {
  std::optional<unsigned> windows;            ///< How many windows an MSM has.
  std::optional<unsigned> windows_per_batch;  ///< How many of them are sorted at once.
  std::optional<unsigned> affine_rounds;      ///< How many rounds of affine additions halve the buckets.
  std::optional<unsigned> log_twiddles;       ///< The size of the NTT's table.
};

}  // namespace proofmill::gpu
