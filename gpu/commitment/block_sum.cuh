#pragma once

// Sums over a warp or a block, of any type that has + and is made of 32-bit words.

#include <bit>

#include "gpu/commitment/grid.cuh"

namespace proofmill::commitment::card {
namespace {

/// On a card, memcpy would move single bytes.
template <class T>
struct WordsOf {
  std::uint32_t word[sizeof(T) / 4];
};

/// Sums `value` over each group of `lanes` neighbouring threads, and returns the sum in the group's first
/// thread. `lanes` is a power of two. The whole warp must call it.
template <class T>
__device__ __forceinline__ T sum_lanes(T value, unsigned lanes) {
  PM_NO_UNROLL
  for (unsigned distance = lanes / 2; distance > 0; distance /= 2) {
    auto other = std::bit_cast<WordsOf<T>>(value);
    PM_UNROLL
    for (unsigned i = 0; i < sizeof(T) / 4; ++i)
      other.word[i] = __shfl_down_sync(whole_warp, other.word[i], distance);
    value = value + std::bit_cast<T>(other);
  }
  return value;
}

/// Sums `value` over the block, and returns the sum in thread 0. It also acts as a barrier.
template <class T>
__device__ __noinline__ T sum_block(T value) {
  constexpr unsigned warps = block_threads / warp_threads;
  __shared__ WordsOf<T> of_warp[warps];
  value = sum_lanes(value, warp_threads);
  if (threadIdx.x % warp_threads == 0) of_warp[threadIdx.x / warp_threads] = std::bit_cast<WordsOf<T>>(value);
  __syncthreads();
  if (threadIdx.x < warp_threads) value = std::bit_cast<T>(of_warp[threadIdx.x % warps]);
  __syncthreads();
  return threadIdx.x < warp_threads ? sum_lanes(value, warps) : value;
}

}  // namespace
}  // namespace proofmill::commitment::card
