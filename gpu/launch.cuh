#pragma once

#include "gpu/runtime.hpp"

namespace proofmill::gpu {

inline constexpr unsigned warp_threads = 32;

/// For kernels with little state.
inline constexpr unsigned light_block_threads = 256;

__device__ __forceinline__ std::size_t thread_index() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ __forceinline__ unsigned lane_index() { return threadIdx.x % warp_threads; }

}  // namespace proofmill::gpu

/// Runs `kernel` on at least `threads` threads, or not at all if that is zero.
#define PM_LAUNCH(kernel, threads, block_threads, stream, ...)                                       \
  do {                                                                                               \
    const auto blocks_ = static_cast<unsigned>(((threads) + (block_threads) - 1) / (block_threads)); \
    if (blocks_ > 0) kernel<<<blocks_, block_threads, 0, (stream).get()>>>(__VA_ARGS__);             \
    PM_CUDA(cudaGetLastError());                                                                     \
  } while (false)
