#pragma once

// Where a batch of an MSM keeps its work on the card.

#include <array>

#include "gpu/arena.hpp"
#include "gpu/msm/plan.hpp"

namespace proofmill::gpu {

/// A point's place in an array, with the top bit set if it is subtracted.
using PointRef = std::uint32_t;
inline constexpr PointRef negated = 0x80000000;
inline constexpr PointRef no_point = 0xffffffff;

struct alignas(8) PointPair {
  PointRef first, second;
};

/// The entries in bucket order, after some number of affine rounds.
struct EntryList {
  std::uint32_t* buckets;       ///< Each entry's bucket.
  std::uint32_t* bucket_start;  ///< One more than there are buckets; the last is the count of entries.
  PointPair* operands;          ///< What the round that makes this list adds for each entry.
};

/// What all queries over the same scalars share.
struct OrderScratch {
  std::array<std::uint32_t*, 2> sort_buckets;
  std::array<PointRef*, 2> sort_refs;
  std::span<std::byte> cub;
  std::array<EntryList, max_affine_rounds + 1> lists{};

  OrderScratch(Arena& arena, const MsmShape& shape, const MsmPlan& plan);
};

/// What one query needs. Unless they run side by side, the next reuses it.
struct QueryScratch {
  std::array<std::byte*, 2> affine_sums{};  ///< Rounds write to these in turn.
  std::byte* prefix_products;
  std::byte* buckets;
  std::byte* chunk_heads;       ///< A chunk's sum for a bucket that began in an earlier chunk.
  std::uint32_t* head_buckets;  ///< That bucket.

  QueryScratch(Arena& arena, const MsmShape& shape, const MsmPlan& plan, const CardSize& card,
               std::size_t query);
};

[[nodiscard]] std::size_t scratch_bytes(const MsmShape& shape, const MsmPlan& plan, const CardSize& card);

}  // namespace proofmill::gpu
