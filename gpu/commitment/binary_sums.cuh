#pragma once

// Sums of elements of GF(2^128) over a warp and over a grid.

#include "gpu/commitment/grid.cuh"

namespace proofmill::commitment::card {
namespace {

__device__ __forceinline__ Gf128 from_higher_lane(Gf128 value, unsigned distance) {
  return {__shfl_down_sync(whole_warp, value.low, distance),
          __shfl_down_sync(whole_warp, value.high, distance)};
}

/// The sum over each `lanes` neighbours, a power of two, in the first of them. The whole warp must call it.
template <unsigned lanes>
__device__ __forceinline__ Gf128 sum_lanes(Gf128 value) {
  PM_UNROLL
  for (unsigned distance = lanes / 2; distance > 0; distance /= 2) value += from_higher_lane(value, distance);
  return value;
}

/// Addition is XOR, so the result does not depend on the order in which threads arrive.
__device__ __forceinline__ void add_atomically(Gf128* target, Gf128 value) {
  auto* const words = reinterpret_cast<unsigned long long*>(target);
  atomicXor(words, value.low);
  atomicXor(words + 1, value.high);
}

/// Adds every thread's value to `target`. The whole block must call it, and it overwrites shared memory.
__device__ __noinline__ void add_block_sum(Gf128* target, Gf128 value) {
  value = sum_lanes<warp_threads>(value);
  auto* const of_warp = shared_memory<Gf128>();
  __syncthreads();
  if (threadIdx.x % warp_threads == 0) of_warp[threadIdx.x / warp_threads] = value;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (unsigned warp = 1; warp < block_threads / warp_threads; ++warp) value += of_warp[warp];
  add_atomically(target, value);
}

}  // namespace
}  // namespace proofmill::commitment::card
