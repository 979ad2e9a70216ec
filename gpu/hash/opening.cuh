#pragma once

// The tables with which the opening of a hash proof's commitment starts.

#include "gpu/commitment/byte_tables.cuh"
#include "gpu/commitment/multilinear.cuh"

namespace proofmill::hash::card {
namespace {

using namespace commitment::card;

inline constexpr unsigned column_lanes = 8;

/// values[column] = Σ factors[row] · message[column][row]. Eight lanes share a column.
__global__ void fold_rows_kernel(const Gf128* message, unsigned rows, const Gf128* factors, Gf128* values) {
  const std::size_t column = thread_index() / column_lanes;
  Wide sum{};
  for (unsigned row = threadIdx.x % column_lanes; row < rows; row += column_lanes)
    sum = add_product(sum, factors[row], message[column * rows + row]);
  const Gf128 value = sum_lanes<column_lanes>(reduce(sum));
  if (threadIdx.x % column_lanes == 0) values[column] = value;
}

/// weights[j] = Φ(eq(point, j)), where Φ takes bit u to images[u].
__global__ void ring_switch_weights_kernel(Point point, const Gf128* images, Gf128* weights) {
  const ByteTables tables = ByteTables::of(images);
  for (std::size_t j = thread_index(); j >> point.size == 0; j += thread_count())
    weights[j] = tables.map(eq_at(point, j));
}

}  // namespace
}  // namespace proofmill::hash::card
