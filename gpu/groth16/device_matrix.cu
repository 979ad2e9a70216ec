#include <algorithm>
#include <vector>

#include "gpu/groth16/device_matrix.hpp"
#include "gpu/launch.cuh"
#include "math/curve/curves.hpp"

namespace proofmill::gpu {
namespace {

using groth16::Coefficient;
using groth16::RowOutput;
using groth16::Term;

/// Sums `value` over a warp, and returns the sum in its first thread.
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

/// One MatrixPiece, with pointers to its arrays on the card.
struct PieceView {
  const std::uint32_t* row_start;
  const Term* terms;
  std::uint32_t first_term;
  const Coefficient* dictionary;
  WitnessView witness;

  template <class Fr>
  __device__ __forceinline__ Fr sum(IndexRange range, unsigned skip, unsigned stride) const {
    return groth16::sum_terms<Fr>(terms, std::size_t{range.begin - first_term} + skip, range.end - first_term,
                                  stride, dictionary, witness);
  }
};

template <class Fr>
__global__ void sum_short_rows(PieceView piece, std::uint32_t rows, RowOutput<Fr> output) {
  const std::size_t row = thread_index();
  if (row >= rows) return;
  const IndexRange range{piece.row_start[row], piece.row_start[row + 1]};
  if (range.size() <= max_short_row) output.put(row, piece.sum<Fr>(range, 0, 1));
}

template <class Fr>
__global__ void sum_segments(PieceView piece, const IndexRange* segments, std::size_t count, Fr* sums) {
  const std::size_t segment = thread_index() / warp_threads;
  if (segment >= count) return;
  const Fr sum = warp_sum(piece.sum<Fr>(segments[segment], lane_index(), warp_threads));
  if (lane_index() == 0) sums[segment] = sum;
}

template <class Fr>
__global__ void sum_long_rows(const LongRow* rows, std::size_t count, const Fr* sums, RowOutput<Fr> output) {
  if (thread_index() / warp_threads >= count) return;
  const LongRow row = rows[thread_index() / warp_threads];
  const unsigned lane = lane_index();
  Fr sum{};
  for (std::uint32_t i = row.segments.begin + lane; i < row.segments.end; i += warp_threads) sum += sums[i];
  sum = warp_sum(sum);
  if (lane == 0) output.put(row.row, sum);
}

template <class Fr>
__global__ void make_scalar_pairs(Fr* pairs, const Fr* du, const Fr* dv, Fr r, std::size_t rows) {
  const std::size_t row = thread_index();
  if (row < rows) groth16::make_scalar_pair(pairs + 2 * row, Fr(du[row]), Fr(dv[row]), r);
}

}  // namespace

template <class Fr>
void enqueue_scalar_pairs(Fr* pairs, const Fr* du, const Fr* dv, const Fr& r, std::size_t rows,
                          const Stream& stream) {
  PM_LAUNCH(make_scalar_pairs<Fr>, rows, light_block_threads, stream, pairs, du, dv, r, rows);
}

DeviceMatrix::DeviceMatrix(const groth16::Matrix& matrix, const std::vector<MatrixPiece>& pieces,
                           std::size_t resident_pieces, const Stream& stream)
    : dictionary_(upload(matrix.dictionary, stream)) {
  const std::span row_start(matrix.row_start);
  const std::span terms(matrix.terms);
  if (resident_pieces < pieces.size()) {
    pinned_.emplace_back(std::as_bytes(row_start));
    pinned_.emplace_back(std::as_bytes(terms));
  }
  for (const MatrixPiece& piece : pieces) {
    const bool resident = pieces_.size() < resident_pieces;
    pieces_.push_back(
        {piece.rows, piece.terms, upload(piece.segments, stream), upload(piece.long_rows, stream)});
    KeyPart& part = parts_.emplace_back();
    part.add(std::as_bytes(row_start.subspan(piece.rows.begin, piece.rows.size() + 1)), resident, stream);
    part.add(std::as_bytes(terms.subspan(piece.terms.begin, piece.terms.size())), resident, stream);
  }
}

template <class Fr>
void DeviceMatrix::multiply(const WitnessView& witness, const RowOutput<Fr>& output, Arena scratch,
                            const Streams& streams) const {
  for_each_key_part(parts_, scratch, streams,
                    [&](std::size_t index, std::span<const std::byte* const> arrays, Arena rest) {
                      const Piece& piece = pieces_[index];
                      const PieceView view{reinterpret_cast<const std::uint32_t*>(arrays[0]),
                                           reinterpret_cast<const Term*>(arrays[1]), piece.terms.begin,
                                           dictionary_.as<Coefficient>(), witness};
                      const std::size_t segments = piece.segments.size() / sizeof(IndexRange);
                      const std::size_t long_rows = piece.long_rows.size() / sizeof(LongRow);
                      Fr* const sums = rest.take<Fr>(segments);
                      const RowOutput<Fr> rows = output.from_row(piece.rows.begin);
                      PM_LAUNCH(sum_short_rows<Fr>, piece.rows.size(), light_block_threads, streams.main,
                                view, piece.rows.size(), rows);
                      PM_LAUNCH(sum_segments<Fr>, segments * warp_threads, light_block_threads, streams.main,
                                view, piece.segments.as<IndexRange>(), segments, sums);
                      PM_LAUNCH(sum_long_rows<Fr>, long_rows * warp_threads, light_block_threads,
                                streams.main, piece.long_rows.as<LongRow>(), long_rows, sums, rows);
                    });
}

#define PM_INSTANTIATE(Fr)                                                                              \
  template void enqueue_scalar_pairs(Fr*, const Fr*, const Fr*, const Fr&, std::size_t, const Stream&); \
  template void DeviceMatrix::multiply(const WitnessView&, const RowOutput<Fr>&, Arena, const Streams&) const;
PM_FOR_EACH_SCALAR_FIELD(PM_INSTANTIATE)

}  // namespace proofmill::gpu
