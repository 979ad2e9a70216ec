#pragma once

// What the kernels of the commitment and of its users share: one size of block, and launches.
//
// The tests compile these kernels for the CPU as well, and link both forms. So every file with device code
// keeps its names to itself.

#include <algorithm>
#include <type_traits>

#include "gpu/commitment/queue.hpp"
#include "math/binary/gf128.hpp"
#include "math/binary/gf128_device.cuh"

namespace proofmill::commitment::card {
namespace {

using binary::Gf128;
using namespace binary::device;

inline constexpr unsigned warp_threads = 32;
inline constexpr unsigned whole_warp = 0xffffffff;

/// All the shared memory that sm_75 gives a block. A kernel that takes it declares none of its own.
inline constexpr unsigned large_shared_bytes = 64 << 10;

template <class... Parameters>
void launch([[maybe_unused]] Queue& queue, void (*kernel)(Parameters...), Grid grid,
            std::type_identity_t<Parameters>... arguments) {
#ifdef __CUDACC__
  void* pointers[] = {static_cast<void*>(&arguments)...};
  queue.launch(reinterpret_cast<const void*>(kernel), grid, pointers);
#else
  launch_emulated(grid.blocks, grid.shared_bytes, [&] { kernel(arguments...); });
#endif
}

constexpr std::size_t blocks_for(std::size_t threads) {
  return (threads + block_threads - 1) / block_threads;
}

/// For a kernel whose threads loop over the items. Twelve blocks a multiprocessor make whole waves, whether
/// it runs one, two, three, four or six at once.
inline std::size_t looping_blocks(const Queue& queue, std::size_t items) {
  return std::min(blocks_for(items), std::size_t{12} * queue.multiprocessors());
}

__device__ __forceinline__ std::size_t thread_index() {
  return std::size_t{blockIdx.x} * block_threads + threadIdx.x;
}

__device__ __forceinline__ std::size_t thread_count() { return std::size_t{gridDim.x} * block_threads; }

template <class T>
__device__ __forceinline__ T* shared_memory() {
#ifdef __CUDACC__
  extern __shared__ uint4 dynamic_shared_memory[];
#endif
  return reinterpret_cast<T*>(dynamic_shared_memory);
}

/// A sum of products.
template <class Field>
class ProductSum {
 public:
  __device__ __forceinline__ void add(const Field& a, const Field& b) { sum_ = sum_ + a * b; }
  [[nodiscard]] __device__ __forceinline__ Field total() const { return sum_; }

 private:
  Field sum_{};
};

/// It is reduced only once.
template <>
class ProductSum<Gf128> {
 public:
  __device__ __forceinline__ void add(Gf128 a, Gf128 b) { sum_ = add_product(sum_, a, b); }
  [[nodiscard]] __device__ __forceinline__ Gf128 total() const { return reduce(sum_); }

 private:
  Wide sum_{};
};

}  // namespace
}  // namespace proofmill::commitment::card
