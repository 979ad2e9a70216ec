#pragma once

// The kernels that run when a key is loaded.

#include "gpu/msm/points.cuh"

namespace proofmill::gpu {

template <class Group>
__global__ void __launch_bounds__(point_block_threads, point_blocks<Group>)
    extend_table_kernel(Affine<Group>* table, std::uint32_t row_points, Windows windows) {
  const std::size_t column = thread_index();
  if (column >= row_points) return;
  auto point = Xyzz<Group>::from(table[column]);
  for (unsigned window = 1; window < windows.count; ++window) {
#pragma unroll 1
    for (unsigned i = windows.width(window - 1); i > 0; --i) point = point.doubled();
    table[std::size_t{window} * row_points + column] = point.to_affine();
  }
}

template <class Group>
__global__ void __launch_bounds__(point_block_threads, point_blocks<Group>)
    multiply_generator_kernel(Points<Group> table, Windows windows, const U256* __restrict__ scalars,
                              std::size_t count, Affine<Group>* __restrict__ points) {
  const std::size_t i = thread_index();
  if (i >= count) return;
  const auto scalar = SignedScalar::fold<typename Group::Scalar>(scalars[i]);
  Xyzz<Group> sum{};
#pragma unroll 1
  for (unsigned window = 0; window < windows.count; ++window) {
    const std::int32_t digit = signed_digit(scalar, windows.offset(window), windows.width(window));
    if (digit != 0)
      sum += load_point(table, (window * windows.buckets(0) + abs(digit) - 1) | (digit < 0 ? negated : 0));
  }
  points[i] = sum.to_affine();
}

}  // namespace proofmill::gpu
