#include <algorithm>
#include <vector>

#include "gpu/groth16/device_matrix.hpp"
#include "gpu/launch.cuh"
#include "math/curve/curves.hpp"

namespace proofmill::gpu {
namespace {

using groth16::Coefficient;
using groth16::Term;

constexpr std::uint32_t max_short_row = 32;
constexpr std::size_t max_segment = 32 * warp_threads;

struct Range {
  std::uint32_t begin, end;
};

struct LongRow {
  std::uint32_t row;
  Range segments;
};

/// The sum over a warp, in its first lane.
template <class Fr>
__device__ __forceinline__ Fr warp_sum(Fr value) {
  for (unsigned distance = warp_threads / 2; distance > 0; distance /= 2) {
    Fr other;
#pragma unroll
    for (int i = 0; i < 4; ++i) other.raw.limb[i] = __shfl_down_sync(0xffffffff, value.raw.limb[i], distance);
    value += other;
  }
  return value;
}

template <class Fr>
__global__ void sum_short_rows(const std::uint32_t* row_start, std::size_t rows, const Term* terms,
                               const Coefficient* dictionary, WitnessView witness, Fr* product) {
  const std::size_t row = thread_index();
  if (row >= rows) return;
  const Range range{row_start[row], row_start[row + 1]};
  if (range.end - range.begin > max_short_row) return;
  product[row] = groth16::sum_terms<Fr>(terms, range.begin, range.end, 1, dictionary, witness);
}

template <class Fr>
__global__ void sum_segments(const Range* segments, std::size_t count, const Term* terms,
                             const Coefficient* dictionary, WitnessView witness, Fr* sums) {
  const std::size_t segment = thread_index() / warp_threads;
  if (segment >= count) return;
  const std::size_t lane = threadIdx.x % warp_threads;
  const Range range = segments[segment];
  const Fr sum = warp_sum(
      groth16::sum_terms<Fr>(terms, range.begin + lane, range.end, warp_threads, dictionary, witness));
  if (lane == 0) sums[segment] = sum;
}

template <class Fr>
__global__ void sum_long_rows(const LongRow* rows, std::size_t count, const Fr* sums, Fr* product) {
  if (thread_index() / warp_threads >= count) return;
  const LongRow row = rows[thread_index() / warp_threads];
  const unsigned lane = threadIdx.x % warp_threads;
  Fr sum{};
  for (std::uint32_t i = row.segments.begin + lane; i < row.segments.end; i += warp_threads) sum += sums[i];
  sum = warp_sum(sum);
  if (lane == 0) product[row.row] = sum;
}

}  // namespace

DeviceMatrix::DeviceMatrix(const groth16::Matrix& matrix, const Stream& stream)
    : rows_(matrix.row_start.empty() ? 0 : matrix.row_start.size() - 1),
      row_start_(upload(matrix.row_start, stream)),
      terms_(upload(matrix.terms, stream)),
      dictionary_(upload(matrix.dictionary, stream)) {
  std::vector<Range> segments;
  std::vector<LongRow> long_rows;
  for (std::uint32_t row = 0; row < rows_; ++row) {
    const std::size_t end = matrix.row_start[row + 1];
    if (end - matrix.row_start[row] <= max_short_row) continue;
    const auto first = static_cast<std::uint32_t>(segments.size());
    for (std::size_t begin = matrix.row_start[row]; begin < end; begin += max_segment) {
      segments.push_back({static_cast<std::uint32_t>(begin),
                          static_cast<std::uint32_t>(std::min(end, begin + max_segment))});
    }
    long_rows.push_back({row, {first, static_cast<std::uint32_t>(segments.size())}});
  }
  segments_ = upload(segments, stream);
  long_rows_ = upload(long_rows, stream);
}

std::size_t DeviceMatrix::scratch_bytes() const {
  Arena arena;
  arena.take<U256>(segments_.size() / sizeof(Range));
  return arena.used();
}

template <class Fr>
void DeviceMatrix::multiply(const WitnessView& witness, Fr* product, Arena scratch,
                            const Stream& stream) const {
  const std::size_t segments = segments_.size() / sizeof(Range);
  const std::size_t long_rows = long_rows_.size() / sizeof(LongRow);
  Fr* const sums = scratch.take<Fr>(segments);
  PM_LAUNCH(sum_short_rows<Fr>, rows_, light_block_threads, stream, row_start_.as<std::uint32_t>(), rows_,
            terms_.as<Term>(), dictionary_.as<Coefficient>(), witness, product);
  PM_LAUNCH(sum_segments<Fr>, segments * warp_threads, light_block_threads, stream, segments_.as<Range>(),
            segments, terms_.as<Term>(), dictionary_.as<Coefficient>(), witness, sums);
  PM_LAUNCH(sum_long_rows<Fr>, long_rows * warp_threads, light_block_threads, stream,
            long_rows_.as<LongRow>(), long_rows, sums, product);
}

#define PM_INSTANTIATE(Fr) \
  template void DeviceMatrix::multiply(const WitnessView&, Fr*, Arena, const Stream&) const;
PM_FOR_EACH_SCALAR_FIELD(PM_INSTANTIATE)

}  // namespace proofmill::gpu
