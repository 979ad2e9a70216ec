#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "gpu/arena.hpp"
#include "math/portability.hpp"
#include "proofs/commitment/digest.hpp"
#include "proofs/commitment/level.hpp"

namespace proofmill::commitment::card {

/// The bits of an index in a level's row, as two halves.
struct SplitIndex {
  explicit SplitIndex(const Level& level)
      : lower_bits((level.log_columns + 1) / 2), upper_bits(level.log_columns / 2) {}

  [[nodiscard]] PM_INLINE unsigned lower_count() const { return 1U << lower_bits; }

  /// One for each value of either half.
  [[nodiscard]] PM_INLINE unsigned factors() const { return lower_count() + (1U << upper_bits); }

  unsigned lower_bits;
  unsigned upper_bits;
};

template <class Field>
struct CommittedLevel {
  Level level;
  Field* codeword;
  Digest* tree;
};

/// The card's memory for a commitment and its opening, without level 0's message.
template <class Field>
struct CommitmentBuffers {
  CommitmentBuffers() = default;
  CommitmentBuffers(std::span<const Level> all_levels, gpu::Arena& arena) {
    std::size_t most_leaves = 0;
    std::size_t most_queries = 0;
    std::size_t most_nodes = 0;
    std::size_t most_of_queries = 0;
    for (const Level& level : all_levels) {
      levels.push_back(
          {level, arena.take<Field>(level.leaves() * level.rows), arena.take<Digest>(2 * level.leaves())});
      const std::size_t queries = level.queries;
      most_leaves = std::max(most_leaves, level.leaves());
      most_queries = std::max(most_queries, queries);
      most_nodes = std::max(most_nodes, queries * level.log_leaves());
      most_of_queries = std::max(most_of_queries, queries * std::max(level.rows + 2 * level.log_leaves(),
                                                                     SplitIndex(level).factors()));
    }
    const std::size_t columns = std::size_t{1} << all_levels.front().log_columns;
    twiddles = arena.take<Field>(most_leaves / 2);
    tables = arena.take<Field>(2 * columns);
    spare_tables = arena.take<Field>(columns);
    sums = arena.take<Field>(max_sums);
    indices = arena.take<std::uint32_t>(most_nodes);
    factors = arena.take<Field>(most_queries);
    of_queries = arena.take<Field>(most_of_queries);
  }

  /// The most values that one round sums over the grid.
  static constexpr unsigned max_sums = 1024;

  std::vector<CommittedLevel<Field>> levels;
  Field* twiddles = nullptr;
  Field* tables = nullptr;  ///< The values and the weights.
  Field* spare_tables = nullptr;
  Field* sums = nullptr;
  std::uint32_t* indices = nullptr;  ///< The queried positions, or the nodes that open them.
  Field* factors = nullptr;          ///< One for each query.
  Field* of_queries = nullptr;       ///< What is opened, or the factors of the queries' symbols.
};

}  // namespace proofmill::commitment::card
