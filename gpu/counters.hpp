#pragma once

#include <atomic>
#include <cstdint>

namespace proofmill::gpu {

/// The CUDA calls that a steady flow of proofs must not make, counted where they are made, for the process.
struct Counters {
  std::atomic<std::uint64_t> pinnings;          ///< cudaHostAlloc and cudaHostRegister.
  std::atomic<std::uint64_t> card_allocations;  ///< cudaMalloc.

  /// cudaFree, cudaFreeHost and cudaHostUnregister, which wait for the whole card. Nothing else here does.
  std::atomic<std::uint64_t> device_syncs;
};

inline Counters counters;

}  // namespace proofmill::gpu
