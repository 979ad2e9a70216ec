#include "gpu/groth16/nonzero_scalars.hpp"
#include "gpu/launch.cuh"

namespace proofmill::gpu {
namespace {

/// One atomic addition for each block is cheap only if blocks are large.
constexpr unsigned listing_block_threads = 1024;

struct ScalarLists {
  PointRef* ones;
  std::uint32_t* full;
};

/// Adds each block's counts to `totals`. If there are lists, it also fills the places in them that this gives
/// the block. The order of the blocks varies, which does not change a sum.
__global__ void list_scalars(const U256* scalars, std::uint32_t size, U256 minus_one, TermCounts* totals,
                             ScalarLists lists) {
  __shared__ TermCounts block;
  if (threadIdx.x == 0) block = {};
  __syncthreads();
  const auto place = static_cast<std::uint32_t>(thread_index());
  const U256 scalar = place < size ? scalars[place] : U256{};
  const bool is_negative = scalar == minus_one;
  const bool is_one = is_negative || scalar == U256{1};
  const bool is_full = !is_one && !scalar.is_zero();
  const unsigned ones = __ballot_sync(0xffffffff, is_one ? 1 : 0);
  const unsigned full = __ballot_sync(0xffffffff, is_full ? 1 : 0);
  TermCounts warp{};
  if (lane_index() == 0) warp = {atomicAdd(&block.ones, __popc(ones)), atomicAdd(&block.full, __popc(full))};
  warp = {__shfl_sync(0xffffffff, warp.ones, 0), __shfl_sync(0xffffffff, warp.full, 0)};
  __syncthreads();
  if (threadIdx.x == 0) block = {atomicAdd(&totals->ones, block.ones), atomicAdd(&totals->full, block.full)};
  if (lists.ones == nullptr) return;
  __syncthreads();
  const unsigned below = (1U << lane_index()) - 1;
  if (is_one) lists.ones[block.ones + warp.ones + __popc(ones & below)] = place | (is_negative ? negated : 0);
  if (is_full) lists.full[block.full + warp.full + __popc(full & below)] = place;
}

void launch_listing(CurveId curve, std::span<const U256> scalars, TermCounts* totals, ScalarLists lists,
                    const Stream& stream) {
  U256 minus_one = scalar_prime(curve);
  --minus_one.limb[0];
  PM_LAUNCH(list_scalars, scalars.size(), listing_block_threads, stream, scalars.data(),
            static_cast<std::uint32_t>(scalars.size()), minus_one, totals, lists);
}

}  // namespace

void count_scalars(CurveId curve, std::span<const U256> scalars, TermCounts* counts, const Stream& stream) {
  launch_listing(curve, scalars, counts, {}, stream);
}

MsmTerms select_scalars(CurveId curve, std::span<const U256> scalars, TermCounts counts, Arena& arena,
                        const Stream& stream) {
  auto* const places = arena.take<std::uint32_t>(counts.ones + counts.full);
  auto* const totals = arena.take<TermCounts>(1);
  PM_CUDA(cudaMemsetAsync(totals, 0, sizeof(TermCounts), stream.get()));
  std::uint32_t* const full = places + counts.ones;
  launch_listing(curve, scalars, totals, {places, full}, stream);
  return {scalars.data(), full, full, places, static_cast<std::uint32_t>(scalars.size())};
}

}  // namespace proofmill::gpu
