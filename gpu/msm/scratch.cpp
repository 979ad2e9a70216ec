#include "gpu/msm/scratch.hpp"

#include <algorithm>

namespace proofmill::gpu {

OrderScratch::OrderScratch(Arena& arena, const MsmShape& shape, const MsmPlan& plan) {
  const std::size_t entries = plan.max_entries(shape, 0);
  sort_buckets = {arena.take<std::uint32_t>(entries), arena.take<std::uint32_t>(entries)};
  sort_refs = {arena.take<PointRef>(entries), arena.take<PointRef>(entries)};
  cub = arena.take_cub_scratch(entries + plan.batch_buckets());
  for (unsigned round = 0; round <= std::ranges::max(plan.affine_rounds); ++round) {
    lists[round].bucket_start = arena.take<std::uint32_t>(plan.batch_buckets() + 1);
    if (round == 0) continue;
    lists[round].buckets = arena.take<std::uint32_t>(plan.max_entries(shape, round));
    lists[round].operands = arena.take<PointPair>(plan.max_entries(shape, round));
  }
}

QueryScratch::QueryScratch(Arena& arena, const MsmShape& shape, const MsmPlan& plan, const CardSize& card,
                           std::size_t query) {
  const GroupTraits& group = shape.queries[query];
  const unsigned rounds = plan.affine_rounds[query];
  for (unsigned round = 1; round <= std::min(rounds, 2U); ++round) {
    affine_sums[round % 2] = arena.take(plan.max_entries(shape, round) * group.point_bytes);
  }
  const std::size_t first_sums = rounds == 0 ? 0 : plan.max_entries(shape, 1);
  const std::size_t threads = affine_threads(group, card, first_sums);
  const std::size_t prefixes =
      threads * std::min<std::size_t>((first_sums + threads - 1) / threads, affine_batch);
  prefix_products = arena.take(prefixes * group.point_bytes / 2);
  buckets = arena.take(plan.batch_buckets() * 2 * group.point_bytes);
  const std::uint32_t chunks = chunk_threads(group, card, plan.max_entries(shape, rounds));
  chunk_heads = arena.take(chunks * 2 * group.point_bytes);
  head_buckets = arena.take<std::uint32_t>(chunks);
}

std::size_t scratch_bytes(const MsmShape& shape, const MsmPlan& plan, const CardSize& card) {
  Arena shared;
  [[maybe_unused]] const OrderScratch order(shared, shape, plan);
  std::size_t bytes = 0;
  for (std::size_t query = 0; query < shape.queries.size(); ++query) {
    Arena own = shared;
    [[maybe_unused]] const QueryScratch scratch(own, shape, plan, card, query);
    bytes = std::max(bytes, own.used());
    if (plan.side_by_side) shared = own;
  }
  return bytes;
}

}  // namespace proofmill::gpu
