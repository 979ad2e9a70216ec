#pragma once

// Affine additions with shared inversions. A thread walks its additions twice: forward, multiplying the
// slopes' denominators together and saving each partial product; then, after one inversion, backward, peeling
// them off. That is 5M + 1S an addition. The inversion runs mostly on the integer unit that products leave
// idle.

#include "gpu/launch.cuh"
#include "gpu/msm/scratch.hpp"

namespace proofmill::gpu {

template <class Group>
inline constexpr unsigned point_blocks = GroupTraits{sizeof(Affine<Group>)}.blocks_per_multiprocessor();

template <class Group>
__device__ __forceinline__ Affine<Group> load_point(const Affine<Group>* __restrict__ points, PointRef ref) {
  Affine<Group> point = points[ref & ~negated];
  if ((ref & negated) != 0) point.y = -point.y;
  return point;
}

/// The denominator of the slope through p and q, or zero if their sum needs none.
template <class Group>
__device__ __forceinline__ typename Group::Field slope_run(const Affine<Group>& p, const Affine<Group>& q) {
  if (p.is_infinity() || q.is_infinity()) return {};
  if (p.x == q.x && p.y == q.y) return p.y.doubled();
  return q.x - p.x;
}

template <class Group>
__global__ void __launch_bounds__(point_block_threads, point_blocks<Group>)
    add_pairs_kernel(const Affine<Group>* __restrict__ points, const PointPair* __restrict__ operands,
                     const std::uint32_t* __restrict__ count, Affine<Group>* __restrict__ sums,
                     typename Group::Field* __restrict__ prefixes) {
  using Field = typename Group::Field;
  const std::uint32_t threads = gridDim.x * blockDim.x;
  const auto thread = static_cast<std::uint32_t>(thread_index());
  if (thread >= *count) return;
  // The thread's additions are thread, thread + threads, …, so a warp's loads and stores are adjacent.
  std::uint32_t left = (*count - thread + threads - 1) / threads;
  operands += thread;
  sums += thread;
  prefixes += thread;

  // The forward walk waits on memory and the backward walk on products. Warps start with batches of different
  // lengths, so that the two overlap.
  const std::uint32_t stagger = (thread / warp_threads * 0x9e3779b9U) >> 30;
  std::uint32_t batch = left > affine_batch ? affine_batch / 4 * (stagger + 1) : left;
  while (left > 0) {
    Field product = Field::one();
    PointPair next = operands[0];
    for (std::uint32_t i = 0; i < batch; ++i) {
      const PointPair pair = next;
      if (i + 1 < batch) next = operands[(i + 1) * threads];
      if (pair.second == no_point) continue;
      const Field x1 = points[pair.first & ~negated].x;
      const Field x2 = points[pair.second & ~negated].x;
      Field run = x2 - x1;
      if (run.is_zero() || x1.is_zero() || x2.is_zero()) [[unlikely]] {
        run = slope_run(load_point(points, pair.first), load_point(points, pair.second));
        if (run.is_zero()) continue;
      }
      prefixes[i * threads] = product;
      product *= run;
    }

    Field inverse = product.inverse();
    for (std::uint32_t i = batch; i-- > 0;) {
      const PointPair pair = next;
      if (i > 0) next = operands[(i - 1) * threads];
      Affine<Group> p = load_point(points, pair.first);
      if (pair.second != no_point) {
        const Affine<Group> q = load_point(points, pair.second);
        const Field run = slope_run(p, q);
        if (run.is_zero()) [[unlikely]] {
          if (!q.is_infinity()) p = p.is_infinity() ? q : Affine<Group>{};
        } else {
          Field rise = q.y - p.y;
          if (p.x == q.x) [[unlikely]] {
            rise = p.x.squared();
            rise = rise.doubled() + rise;
          }
          const Field slope = inverse * prefixes[i * threads] * rise;
          inverse *= run;
          const Field x = slope.squared() - p.x - q.x;
          p = {x, slope * (p.x - x) - p.y};
        }
      }
      sums[i * threads] = p;
    }

    operands += batch * threads;
    sums += batch * threads;
    left -= batch;
    batch = min(left, affine_batch);
  }
}

}  // namespace proofmill::gpu
