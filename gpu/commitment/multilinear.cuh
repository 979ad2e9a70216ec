#pragma once

// Tables of multilinear polynomials over GF(2^128), whose first variable is the lowest bit of the index.

#include <span>

#include "base/assert.hpp"
#include "gpu/commitment/binary_sums.cuh"
#include "gpu/commitment/tables.cuh"

namespace proofmill::commitment::card {
namespace {

using Tables = TablesOf<Gf128>;

/// Up to 26 elements, which a kernel takes as an argument.
struct Point {
  explicit Point(std::span<const Gf128> values) : size(static_cast<unsigned>(values.size())) {
    PM_ASSERT(values.size() <= std::size(at));
    std::ranges::copy(values, at);
  }

  Gf128 at[26];
  unsigned size;
};

__device__ __forceinline__ Gf128 eq_at(const Point& point, std::size_t index) {
  Gf128 product = Gf128::one();
  PM_NO_UNROLL
  for (unsigned i = 0; i < point.size; ++i)
    product = multiply(product, point.at[i] + Gf128{~index >> i & 1, 0});
  return product;
}

__global__ void eq_table_kernel(Point point, Gf128* table) {
  if (thread_index() >> point.size == 0) table[thread_index()] = eq_at(point, thread_index());
}

inline void fill_eq_table(Queue& queue, std::span<const Gf128> point, Gf128* table) {
  launch(queue, eq_table_kernel, {blocks_for(std::size_t{1} << point.size())}, Point(point), table);
}

/// The line through these values at 0 and at 1, at `point`.
__device__ __forceinline__ Gf128 interpolate(Gf128 at_zero, Gf128 at_one, Gf128 point) {
  return multiply_add(at_zero + at_one, point, at_zero);
}

}  // namespace
}  // namespace proofmill::commitment::card
