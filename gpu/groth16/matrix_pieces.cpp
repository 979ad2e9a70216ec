#include "gpu/groth16/matrix_pieces.hpp"

#include <algorithm>

namespace proofmill::gpu {

std::vector<MatrixPiece> cut_matrix(const groth16::Matrix& matrix, std::size_t piece_bytes) {
  constexpr std::uint32_t max_segment = 1024;
  std::vector<MatrixPiece> pieces;
  for (std::uint32_t row = 0; row + 1 < matrix.row_start.size(); ++row) {
    const IndexRange terms{matrix.row_start[row], matrix.row_start[row + 1]};
    if (pieces.empty() || pieces.back().bytes() >= piece_bytes) pieces.push_back({{row, row}, terms, {}, {}});
    MatrixPiece& piece = pieces.back();
    piece.rows.end = row + 1;
    piece.terms.end = terms.end;
    if (terms.size() <= max_short_row) continue;

    const auto first = static_cast<std::uint32_t>(piece.segments.size());
    for (std::uint32_t begin = terms.begin; begin < terms.end; begin = piece.segments.back().end) {
      piece.segments.push_back({begin, begin + std::min(max_segment, terms.end - begin)});
    }
    piece.long_rows.push_back(
        {row - piece.rows.begin, {first, static_cast<std::uint32_t>(piece.segments.size())}});
  }
  return pieces;
}

}  // namespace proofmill::gpu
