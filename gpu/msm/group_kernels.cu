// Compiled once for each group, which the build names in PM_GROUP.

#include "gpu/msm/bucket_kernels.cuh"
#include "gpu/msm/group_kernels.hpp"
#include "gpu/msm/table_kernels.cuh"

namespace proofmill::gpu {
namespace {

using Group = PM_GROUP;
using Point = Affine<Group>;
using Sum = Xyzz<Group>;

template <class T>
T* as(std::byte* bytes) {
  return reinterpret_cast<T*>(bytes);
}

template <class T>
const T* as(const std::byte* bytes) {
  return reinterpret_cast<const T*>(bytes);
}

class Kernels final : public GroupKernels {
 public:
  [[nodiscard]] GroupTraits traits() const override { return {sizeof(Point), affine_occupancy<Group>()}; }

  void add_pairs(PointArray points, const PointPair* operands, const std::uint32_t* count, std::byte* sums,
                 std::size_t capacity, std::byte* prefix_products, std::uint32_t threads,
                 const Stream& stream) const override {
    launch_add_pairs(Points<Group>(points), operands, count, sums, capacity, prefix_products, threads,
                     stream);
  }

  void fill_buckets(PointArray points, const PointRef* refs, const std::uint32_t* entry_buckets,
                    const std::uint32_t* count, const QueryScratch& scratch, std::uint32_t threads,
                    const Stream& stream) const override {
    Sum* const buckets = as<Sum>(scratch.buckets);
    Sum* const heads = as<Sum>(scratch.chunk_heads);
    PM_LAUNCH(sum_chunks_kernel<Group>, threads, point_block_threads, stream, Points<Group>(points), refs,
              entry_buckets, count, threads, buckets, heads, scratch.head_buckets);
    for (std::uint32_t stride = 1; stride / head_radix < threads; stride *= head_radix) {
      PM_LAUNCH(merge_heads_kernel<Group>, threads, point_block_threads, stream, heads, scratch.head_buckets,
                threads, stride, buckets);
    }
  }

  void fold_buckets(std::byte* buckets, unsigned sets, unsigned bits, std::byte* totals,
                    const Stream& stream) const override {
    for (unsigned log_half = bits; log_half-- > 0;) {
      PM_LAUNCH(fold_kernel<Group>, std::size_t{sets} * (bits - log_half) << log_half, point_block_threads,
                stream, as<Sum>(buckets), sets, bits, log_half);
    }
    PM_LAUNCH(collect_totals_kernel<Group>, sets * (bits + 1), warp_threads, stream, as<Sum>(buckets), sets,
              bits, as<Sum>(totals));
  }

  void extend_table(std::byte* table, std::uint32_t row_points, Windows windows,
                    const Stream& stream) const override {
    PM_LAUNCH(extend_table_kernel<Group>, row_points, point_block_threads, stream, as<Point>(table),
              row_points, windows);
  }

  void multiply_generator(const std::byte* table, Windows windows, const U256* scalars, std::size_t count,
                          std::byte* points, const Stream& stream) const override {
    PM_LAUNCH(multiply_generator_kernel<Group>, count, point_block_threads, stream, Points<Group>({table}),
              windows, scalars, count, as<Point>(points));
  }
};

}  // namespace

template <>
const GroupKernels& kernels_for<Group>() {
  static const Kernels kernels;
  return kernels;
}

}  // namespace proofmill::gpu
