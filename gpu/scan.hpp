#pragma once

// CUB's algorithms, instantiated once.

#include <cstdint>

#include "gpu/runtime.hpp"

namespace proofmill::gpu {

/// Fails if this build has no code for the current card.
[[nodiscard]] cudaError_t probe_kernels();

/// Replaces each count with the sum of those before it.
void exclusive_sum(std::uint32_t* counts, std::size_t size, std::span<std::byte> scratch,
                   const Stream& stream);

struct KeyedValues {
  std::uint32_t* keys;
  std::uint32_t* values;
};

/// Sorts `data` by the low bits of its keys, using `spare` too. Returns true if the result is in `spare`.
[[nodiscard]] bool sort_pairs(KeyedValues data, KeyedValues spare, std::uint32_t size, unsigned key_bits,
                              std::span<std::byte> scratch, const Stream& stream);

}  // namespace proofmill::gpu
