#pragma once

// A level's Merkle tree, by SHA-256 without padding. Node k is at index k, so the root is at 1.

#include "gpu/commitment/grid.cuh"
#include "gpu/commitment/sha256.cuh"
#include "proofs/commitment/digest.hpp"
#include "proofs/commitment/level.hpp"

namespace proofmill::commitment::card {
namespace {

__device__ __forceinline__ void hash_blocks(const void* bytes, unsigned blocks, Digest* digest) {
  Sha256State state;
  PM_NO_UNROLL
  for (unsigned block = 0; block < blocks; ++block) {
    std::uint32_t words[16];
    PM_UNROLL
    for (unsigned i = 0; i < 16; i += 4) {
      const uint4 four = static_cast<const uint4*>(bytes)[4 * block + i / 4];
      words[i] = swap_bytes(four.x);
      words[i + 1] = swap_bytes(four.y);
      words[i + 2] = swap_bytes(four.z);
      words[i + 3] = swap_bytes(four.w);
    }
    state.compress(words);
  }
  PM_UNROLL
  for (unsigned i = 0; i < 8; i += 4) {
    reinterpret_cast<uint4*>(digest)[i / 4] = {swap_bytes(state.word[i]), swap_bytes(state.word[i + 1]),
                                               swap_bytes(state.word[i + 2]), swap_bytes(state.word[i + 3])};
  }
}

__global__ void hash_leaves_kernel(const std::byte* codeword, unsigned leaf_bytes, Digest* leaf_hashes) {
  hash_blocks(codeword + thread_index() * leaf_bytes, leaf_bytes / 64, leaf_hashes + thread_index());
}

/// Hashes the `width` nodes of one height, and then `heights` − 1 more above them. A block takes a subtree.
__global__ void hash_parents_kernel(Digest* tree, std::size_t width, unsigned heights) {
  std::size_t first = width + std::size_t{blockIdx.x} * block_threads;
  std::size_t count = std::min(width, std::size_t{block_threads});
  for (unsigned height = 0; height < heights; ++height, first /= 2, count /= 2) {
    if (threadIdx.x < count) hash_blocks(tree + 2 * (first + threadIdx.x), 1, tree + first + threadIdx.x);
    __syncthreads();
  }
}

/// `tree` has room for twice the leaves.
template <class Field>
void build_tree(Queue& queue, const Level& level, const Field* codeword, Digest* tree) {
  launch(queue, hash_leaves_kernel, {level.leaves() / block_threads},
         reinterpret_cast<const std::byte*>(codeword), static_cast<unsigned>(level.rows * sizeof(Field)),
         tree + level.leaves());
  for (unsigned left = level.log_leaves(); left > 0;) {
    const std::size_t width = std::size_t{1} << (left - 1);
    // While the card is full, a block stops at its last whole warp.
    const bool full = blocks_for(width) > 8 * std::size_t{queue.multiprocessors()};
    const unsigned heights = std::min(left, full ? 3 : log_block_threads + 1);
    launch(queue, hash_parents_kernel, {blocks_for(width)}, tree, width, heights);
    left -= heights;
  }
}

}  // namespace
}  // namespace proofmill::commitment::card
