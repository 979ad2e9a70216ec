#pragma once

// What the kernels that add points share. They are compiled once for each group, which the build names.

#include "gpu/launch.cuh"
#include "gpu/msm/group_kernels.hpp"

namespace proofmill::gpu {

template <class Group>
inline constexpr unsigned point_blocks = GroupTraits{sizeof(Affine<Group>)}.blocks_per_multiprocessor();

template <class Group>
__device__ __forceinline__ Affine<Group> with_sign(Affine<Group> point, PointRef ref) {
  if ((ref & negated) != 0) point.y = -point.y;
  return point;
}

template <class Group>
__device__ __forceinline__ Affine<Group> load_point(const Affine<Group>* __restrict__ points, PointRef ref) {
  return with_sign(points[ref & ~negated], ref);
}

/// GroupKernels::add_pairs, which has a file of its own.
template <class Group>
void launch_add_pairs(const Affine<Group>* points, const PointPair* operands, const std::uint32_t* count,
                      Affine<Group>* sums, std::byte* prefix_products, std::uint32_t threads,
                      const Stream& stream);

}  // namespace proofmill::gpu
