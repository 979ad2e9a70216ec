#pragma once

#include <utility>

#include "base/assert.hpp"
#include "gpu/commitment/grid.cuh"

namespace proofmill::commitment::card {
namespace {

template <class Field>
__global__ void bind_kernel(const Field* source, Field* target, std::size_t pairs, Field challenge) {
  if (const std::size_t j = thread_index(); j < pairs) {
    const Field low = source[2 * j];
    target[j] = low + (Field(source[2 * j + 1]) - low) * challenge;
  }
}

/// Tables of one size, one after another, which a sumcheck halves by binding the lowest bit of the index.
template <class Field>
struct TablesOf {
  Field* first = nullptr;
  Field* spare = nullptr;  ///< Room for half as much.
  unsigned count = 0;
  std::size_t size = 0;

  [[nodiscard]] PM_INLINE Field* operator[](unsigned table) const { return first + table * size; }

  void bind(Queue& queue, const Field& challenge) {
    PM_ASSERT(size >= 2);
    size /= 2;
    launch(queue, bind_kernel<Field>, {blocks_for(count * size)}, first, spare, count * size, challenge);
    std::swap(first, spare);
  }
};

}  // namespace
}  // namespace proofmill::commitment::card
