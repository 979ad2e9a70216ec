#pragma once

// The commitment on a card.

#include "gpu/commitment/block_sum.cuh"
#include "gpu/commitment/grinding.cuh"
#include "gpu/commitment/merkle_tree.cuh"
#include "gpu/commitment/symbol_weights.cuh"
#include "gpu/commitment/tables.cuh"
#include "proofs/commitment/device.hpp"

namespace proofmill::commitment::card {
namespace {

/// Each block writes its own two sums.
template <class Field>
__global__ void product_round_kernel(TablesOf<Field> tables, Field* sums) {
  ProductSum<Field> constant;
  ProductSum<Field> square;
  for (std::size_t j = 2 * thread_index(); j < tables.size; j += 2 * thread_count()) {
    const Field value = tables[0][j];
    const Field weight = tables[1][j];
    constant.add(value, weight);
    square.add(Field(tables[0][j + 1]) - value, Field(tables[1][j + 1]) - weight);
  }
  const Field of_block[2] = {sum_block(constant.total()), sum_block(square.total())};
  if (threadIdx.x != 0) return;
  sums[2 * blockIdx.x] = of_block[0];
  sums[2 * blockIdx.x + 1] = of_block[1];
}

/// Copies the items with these indices, each of `width` pieces.
__global__ void gather_kernel(const uint4* items, unsigned width, const std::uint32_t* indices,
                              std::size_t count, uint4* target) {
  if (const std::size_t j = thread_index(); j < count * width)
    target[j] = items[std::size_t{indices[j / width]} * width + j % width];
}

/// Implements commitment::Device for a prover's device, whose `Interface` derives from that.
template <class Field, class Interface = Device<Field>>
class CommitmentOnCard : public Interface {
 public:
  explicit CommitmentOnCard(Queue& queue) : queue_(&queue) {}

  Quadratic<Field> product_round() final {
    const std::size_t blocks =
        std::min<std::size_t>(blocks_for(tables_.size / 2), CommitmentBuffers<Field>::max_sums / 2);
    launch(*queue_, product_round_kernel<Field>, {blocks}, tables_, buffers_.sums);
    Quadratic<Field> total{};
    for (const auto& sums : queue_->read_array<Quadratic<Field>>(buffers_.sums, blocks))
      total = {total.constant + sums.constant, total.square + sums.square};
    return total;
  }

  void bind_product(const Field& challenge) final { tables_.bind(*queue_, challenge); }

  std::uint32_t grind(const Digest& state, unsigned bits) final {
    return find_nonce(*queue_, state, bits, buffers_.indices);
  }

  Digest commit_values(const Level& level) final {
    PM_ASSERT(tables_.size == std::size_t{level.rows} << level.log_columns);
    return commit_next(tables_[0]);
  }

  std::vector<Field> read_values() final { return queue_->read_array<Field>(tables_[0], tables_.size); }

  OpenedLeaves<Field> open_level(std::size_t level, std::span<const std::uint32_t> positions,
                                 std::span<const NodeNumber> nodes) final {
    const CommittedLevel<Field>& opened = buffers_.levels.at(level);
    PM_ASSERT(positions.size() <= opened.level.queries &&
              nodes.size() <= positions.size() * opened.level.log_leaves());
    return {gather<Field>(opened.codeword, opened.level.rows, positions),
            gather<Digest>(opened.tree, 1, nodes)};
  }

  void add_symbol_weights(const Level& level, std::span<const std::uint32_t> positions,
                          std::span<const Field> factors) final {
    PM_ASSERT(positions.size() <= level.queries && factors.size() == positions.size() &&
              tables_.size == std::size_t{1} << level.log_columns);
    queue_->write(buffers_.indices, positions);
    queue_->write(buffers_.factors, factors);
    add_weights_of_symbols<Field>(
        *queue_,
        {buffers_.indices, buffers_.factors, twiddles(), Domain<Field>::generator(0), buffers_.of_queries,
         static_cast<unsigned>(positions.size()), SplitIndex(level)},
        tables_[1]);
  }

  /// Starts a commitment.
  Digest commit_message(const Field* message, CommitmentBuffers<Field> buffers) {
    buffers_ = std::move(buffers);
    committed_ = 0;
    const auto leaves = [](const CommittedLevel<Field>& committed) { return committed.level.leaves(); };
    fill_twiddles<Field>(*queue_, std::ranges::max(buffers_.levels, {}, leaves).level, twiddles());
    return commit_next(message);
  }

  /// The caller fills these with the values and the weights that the first fold leaves.
  [[nodiscard]] const TablesOf<Field>& start_opening() {
    tables_ = {buffers_.tables, buffers_.spare_tables, 2, std::size_t{1} << first_level().log_columns};
    return tables_;
  }

 protected:
  [[nodiscard]] Queue& queue() const { return *queue_; }
  [[nodiscard]] const Level& first_level() const { return buffers_.levels.front().level; }

  /// Where the next kernel adds up this many sums.
  [[nodiscard]] Field* cleared_sums(unsigned count) {
    PM_ASSERT(count <= CommitmentBuffers<Field>::max_sums);
    queue_->clear(buffers_.sums, count * sizeof(Field));
    return buffers_.sums;
  }

  template <class Sums>
  [[nodiscard]] Sums read_sums() {
    return queue_->read<Sums>(buffers_.sums);
  }

 private:
  [[nodiscard]] Twiddle<Field>* twiddles() const {
    return reinterpret_cast<Twiddle<Field>*>(buffers_.twiddles);
  }

  Digest commit_next(const Field* message) {
    const CommittedLevel<Field>& next = buffers_.levels.at(committed_++);
    encode(*queue_, next.level, message, twiddles(), next.codeword);
    build_tree(*queue_, next.level, next.codeword, next.tree);
    return queue_->read<Digest>(next.tree + 1);
  }

  template <class T>
  std::vector<T> gather(const T* items, unsigned width, std::span<const std::uint32_t> indices) {
    if (indices.empty()) return {};
    const auto elements = static_cast<unsigned>(width * sizeof(T) / sizeof(uint4));
    queue_->write(buffers_.indices, indices);
    launch(*queue_, gather_kernel, {blocks_for(indices.size() * elements)},
           reinterpret_cast<const uint4*>(items), elements, buffers_.indices, indices.size(),
           reinterpret_cast<uint4*>(buffers_.of_queries));
    return queue_->read_array<T>(buffers_.of_queries, indices.size() * width);
  }

  Queue* queue_;
  CommitmentBuffers<Field> buffers_;
  std::size_t committed_ = 0;
  TablesOf<Field> tables_;
};

}  // namespace
}  // namespace proofmill::commitment::card
