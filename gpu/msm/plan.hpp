#pragma once

// How an MSM runs on a card, chosen by a cost model from its size, the card and the memory at hand.
//
// Each (scalar, window) pair is an entry: a bucket and a signed reference to a point. A batch of windows is
// sorted by bucket at once, and every query over the same scalars then uses that order. Rounds of affine
// additions may halve each bucket first. What is left is cut into equal chunks, whatever the buckets'
// lengths, and summed in XYZZ. With a table of each point's multiples by 2^offset(window), all windows share
// one set of buckets, so they can be wider.

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "gpu/card_size.hpp"
#include "gpu/tuning.hpp"
#include "math/msm/windows.hpp"

namespace proofmill::gpu {

inline constexpr unsigned point_block_threads = 128;
inline constexpr unsigned affine_block_threads = 64;
inline constexpr unsigned max_affine_rounds = 8;

/// The most additions that one thread puts under one inversion, which costs as much as six. On an H100, 128
/// are 5% slower and 1,536 are 2% slower.
inline constexpr unsigned affine_batch = 512;

/// How many heads one thread adds in a step of their tree.
inline constexpr std::uint32_t head_radix = 8;

/// In place of a size, asks for a plan whose scratch is worth reserving.
inline constexpr std::size_t scratch_to_reserve = std::numeric_limits<std::size_t>::max();

/// What the planner knows of a group.
struct GroupTraits {
  std::size_t point_bytes;  ///< Affine; XYZZ takes twice as many.

  /// How many blocks of the affine kernel CUDA says that a multiprocessor of this card runs at once. Cards
  /// with less shared memory than an H100 run fewer than the kernel is compiled for.
  unsigned affine_occupancy = affine_blocks_per_multiprocessor();

  /// As many as leave each thread the registers for a sum, a point and a product.
  [[nodiscard]] constexpr unsigned blocks_per_multiprocessor() const {
    if (point_bytes <= 64) return 4;
    return point_bytes <= 96 ? 3 : 2;
  }

  /// As many threads, in blocks small enough for their shared memory.
  [[nodiscard]] constexpr unsigned affine_blocks_per_multiprocessor() const {
    return blocks_per_multiprocessor() * point_block_threads / affine_block_threads;
  }

  [[nodiscard]] constexpr std::uint32_t resident_threads(const CardSize& card) const {
    return card.multiprocessors * blocks_per_multiprocessor() * point_block_threads;
  }

  [[nodiscard]] constexpr std::uint32_t resident_affine_threads(const CardSize& card) const {
    return card.multiprocessors * affine_occupancy * affine_block_threads;
  }
};

struct MsmShape {
  unsigned scalar_bits;
  std::uint32_t terms;
  std::uint32_t ones;  ///< Points whose scalar is 1. They join bucket 0 with no windows and no sort.
  std::vector<GroupTraits> queries;
  std::optional<Windows> table;  ///< The windows of the queries' tables, if they have any.
};

struct MsmPlan {
  Windows windows;
  bool tabled;
  unsigned windows_per_batch;
  std::vector<unsigned> affine_rounds;  ///< For each query.

  /// Whether the queries have a stream and scratch each. An MSM ends in some twenty steps too small to fill
  /// the card, and those of different queries then overlap.
  bool side_by_side = false;

  [[nodiscard]] unsigned bucket_bits() const { return windows.max_width() - 1; }

  /// The sets of buckets that this many windows fill.
  [[nodiscard]] unsigned sets(unsigned window_count) const { return tabled ? 1 : window_count; }

  [[nodiscard]] std::uint32_t batch_buckets() const { return sets(windows_per_batch) << bucket_bits(); }

  /// The most entries that a batch has after `rounds` rounds.
  [[nodiscard]] std::size_t max_entries(const MsmShape& shape, unsigned rounds) const;

  [[nodiscard]] std::string describe() const;
};

/// The threads that sum this many entries in XYZZ, and those that make a round of this many affine sums.
[[nodiscard]] std::uint32_t chunk_threads(const GroupTraits& group, const CardSize& card,
                                          std::size_t entries);
[[nodiscard]] std::uint32_t affine_threads(const GroupTraits& group, const CardSize& card, std::size_t sums);

/// The fastest plan whose scratch fits `scratch_bytes`, or if none does, the one that needs least.
[[nodiscard]] MsmPlan plan_msm(const MsmShape& shape, const CardSize& card, std::size_t scratch_bytes,
                               const Tuning& tuning);

/// The windows for the tables of queries of `shape.terms` points, or nothing if they are too many to index.
[[nodiscard]] std::optional<Windows> plan_table(const MsmShape& shape, const CardSize& card,
                                                const Tuning& tuning);

}  // namespace proofmill::gpu
