#pragma once

// Reed–Solomon encoding of interleaved rows, by the transform of proofs/commitment/domain.hpp. Element
// `position · rows + row` belongs to that row.

#include "base/assert.hpp"
#include "gpu/commitment/grid.cuh"
#include "proofs/commitment/domain.hpp"
#include "proofs/commitment/level.hpp"

namespace proofmill::commitment::card {
namespace {

/// A block's tile fills `large_shared_bytes`.
template <class Field>
inline constexpr unsigned log_thread_elements = sizeof(Field) == 16 ? 4 : 3;

template <class Field>
using Twiddle = typename Domain<Field>::Twiddle;

/// The domain's generators from bit 1 on.
template <class Field>
struct Generators {
  Twiddle<Field> at[26];
};

/// twiddles[j] is the domain's point 2j, which serves every layer of every size.
template <class Field>
__global__ void twiddles_kernel(Generators<Field> generators, Twiddle<Field>* twiddles) {
  const std::size_t j = thread_index();
  Twiddle<Field> point = Domain<Field>::origin();
  for (unsigned bit = 0; j >> bit != 0; ++bit) {
    if ((j >> bit & 1) != 0) point = Domain<Field>::combine(point, generators.at[bit]);
  }
  twiddles[j] = point;
}

template <class Field>
const Generators<Field>& domain_generators() {
  static const Generators<Field> generators = [] {
    Generators<Field> made{};
    for (unsigned bit = 0; bit < std::size(made.at); ++bit) made.at[bit] = Domain<Field>::generator(bit + 1);
    return made;
  }();
  return generators;
}

/// Fills half as many twiddles as the level has leaves.
template <class Field>
void fill_twiddles(Queue& queue, const Level& level, Twiddle<Field>* twiddles) {
  PM_ASSERT(level.log_leaves() <= std::size(Generators<Field>{}.at) + 1);
  launch(queue, twiddles_kernel<Field>, {level.leaves() / 2 / block_threads}, domain_generators<Field>(),
         twiddles);
}

/// One trip through memory. A block takes a tile of elements. The lowest `row_bits` of an index in the
/// tile are those of the row, and the rest are the position's bits from `skipped_bits` up.
template <class Field>
struct NttPass {
  const Field* source;
  Field* target;
  const Twiddle<Field>* twiddles;
  unsigned source_mask;  ///< The first pass reads the message once for each coset.
  unsigned rows;
  unsigned row_bits;
  unsigned skipped_bits;
  unsigned higher_bits;  ///< Of the position, above the tile's.
  unsigned first_bit;    ///< The tile's bits from this one and below `end_bit` have a layer here. They are at
                         ///< least as many as a thread's elements have.
  unsigned end_bit;
  Twiddle<Field> first_twiddles[1U << (log_thread_elements<Field> - 1)];
};

/// Places the elements that eight neighbouring lanes exchange in different banks, whichever bits they hold.
__device__ __forceinline__ unsigned exchange_place(unsigned in_tile) { return in_tile ^ (in_tile >> 4 & 7); }

/// A thread holds 16 elements through four layers, or 8 through three, and the block then exchanges them in
/// shared memory.
template <class Field>
__global__ void __launch_bounds__(block_threads, sizeof(Field) == 16 ? 2 : 1)
    // NOLINTNEXTLINE(readability-function-cognitive-complexity): its loops unroll over an array of registers.
    ntt_pass_kernel(NttPass<Field> pass) {
  constexpr unsigned thread_bits = log_thread_elements<Field>;
  constexpr unsigned thread_elements = 1U << thread_bits;
  constexpr unsigned log_tile = log_block_threads + thread_bits;
  // Neighbouring blocks take the other rows, and then the other cosets, so they find their source in the
  // cache.
  const unsigned row_groups = pass.rows >> pass.row_bits;
  const unsigned tile = blockIdx.x / row_groups;
  const unsigned corner = (tile & ((1U << pass.higher_bits) - 1))
                              << (pass.skipped_bits + log_tile - pass.row_bits) |
                          tile >> pass.higher_bits;
  const unsigned row = blockIdx.x % row_groups << pass.row_bits | (threadIdx.x & ((1U << pass.row_bits) - 1));
  auto* const exchange = shared_memory<Field>();
  Field values[thread_elements];
  for (unsigned end = pass.end_bit;;) {
    // This thread's elements differ in the tile's bits from `low`, which are the position's from `layer`.
    const unsigned low = std::max(end, pass.first_bit + thread_bits) - thread_bits;
    const unsigned layer = low - pass.row_bits + pass.skipped_bits;
    const unsigned mine = threadIdx.x >> low << (low + thread_bits) | (threadIdx.x & ((1U << low) - 1));
    const unsigned position = corner | mine >> pass.row_bits << pass.skipped_bits;
    const std::size_t stride = std::size_t{pass.rows} << layer;
    // A layer needs one twiddle from memory, and combines the others from it. All are fetched before any is
    // waited for.
    Twiddle<Field> twiddles[thread_bits];
    PM_UNROLL
    for (unsigned bit = 0; bit < thread_bits; ++bit)
      twiddles[bit] = pass.twiddles[position >> (layer + bit + 1)];
    if (end == pass.end_bit) {
      const Field* const source = pass.source + std::size_t{position & pass.source_mask} * pass.rows + row;
      PM_UNROLL
      for (unsigned i = 0; i < thread_elements; ++i) values[i] = source[i * stride];
    } else {
      __syncthreads();
      PM_UNROLL
      for (unsigned i = 0; i < thread_elements; ++i)
        values[i] = exchange[exchange_place(mine) ^ exchange_place(i << low)];
    }
    PM_UNROLL
    for (unsigned step = 0; step < thread_bits; ++step) {
      const unsigned bit = thread_bits - 1 - step;
      if (low + bit >= end) continue;
      Twiddle<Field> twiddle = twiddles[bit];
      PM_UNROLL
      for (unsigned butterfly = 0; butterfly < thread_elements / 2; ++butterfly) {
        const unsigned i = butterfly + (butterfly >> bit << bit);
        if (butterfly > 0 && butterfly % (1U << bit) == 0)
          twiddle = Domain<Field>::combine(twiddles[bit], pass.first_twiddles[butterfly >> bit]);
        Domain<Field>::butterfly(values[i], values[i + (1U << bit)], twiddle);
      }
    }
    end = low;
    if (end == pass.first_bit) {
      Field* const target = pass.target + std::size_t{position} * pass.rows + row;
      PM_UNROLL
      for (unsigned i = 0; i < thread_elements; ++i) target[i * stride] = values[i];
      return;
    }
    PM_UNROLL
    for (unsigned i = 0; i < thread_elements; ++i)
      exchange[exchange_place(mine) ^ exchange_place(i << low)] = values[i];
  }
}

template <class Field>
void encode(Queue& queue, const Level& level, const Field* message, const Twiddle<Field>* twiddles,
            Field* codeword) {
  constexpr unsigned thread_bits = log_thread_elements<Field>;
  constexpr unsigned log_tile = log_block_threads + thread_bits;
  // A tile has at least two neighbouring rows, so that it is read in whole sectors of 32 bytes.
  constexpr unsigned max_pass_layers = log_tile - 1;
  constexpr unsigned max_row_bits = 3;
  PM_ASSERT(level.rows % (1U << max_row_bits) == 0 && level.log_columns >= thread_bits &&
            level.log_leaves() >= log_tile - max_row_bits);
  NttPass<Field> pass{message, codeword, twiddles, (1U << level.log_columns) - 1, level.rows};
  pass.first_twiddles[0] = Domain<Field>::origin();
  for (unsigned j = 1; j < std::size(pass.first_twiddles); ++j) {
    pass.first_twiddles[j] = Domain<Field>::combine(pass.first_twiddles[j & (j - 1)],
                                                    domain_generators<Field>().at[std::countr_zero(j)]);
  }
  for (unsigned left = level.log_columns; left > 0;) {
    const unsigned layers = left / ((left + max_pass_layers - 1) / max_pass_layers);
    left -= layers;
    pass.row_bits = std::min(max_row_bits, log_tile - layers);
    const unsigned other_bits = level.log_leaves() - (log_tile - pass.row_bits);
    pass.skipped_bits = std::min(left, other_bits);
    pass.higher_bits = other_bits - pass.skipped_bits;
    pass.first_bit = pass.row_bits + left - pass.skipped_bits;
    pass.end_bit = pass.first_bit + layers;
    launch(queue, ntt_pass_kernel<Field>, {level.leaves() * level.rows >> log_tile, large_shared_bytes},
           pass);
    pass.source = codeword;
    pass.source_mask = ~0U;
  }
}

}  // namespace
}  // namespace proofmill::commitment::card
