#pragma once

#include <cstdint>
#include <vector>

#include "proofs/groth16/matrix.hpp"

namespace proofmill::gpu {

/// A row of up to this many terms is one thread's work. A longer one is cut into segments, each a warp's, so
/// a row of a million terms holds nothing up.
inline constexpr std::uint32_t max_short_row = 32;

struct IndexRange {
  std::uint32_t begin, end;

  [[nodiscard]] PM_INLINE std::uint32_t size() const { return end - begin; }
};

struct LongRow {
  std::uint32_t row;  ///< Within its piece.
  IndexRange segments;
};

/// Consecutive rows of a matrix, which are multiplied together and, on a small card, streamed together.
struct MatrixPiece {
  IndexRange rows, terms;
  std::vector<IndexRange> segments;  ///< Of the matrix's terms.
  std::vector<LongRow> long_rows;

  [[nodiscard]] std::size_t bytes() const {
    return (rows.size() + 1) * sizeof(std::uint32_t) + terms.size() * sizeof(groth16::Term);
  }
};

/// Pieces that end at the first row which takes them to `piece_bytes`. An absent matrix has none.
[[nodiscard]] std::vector<MatrixPiece> cut_matrix(const groth16::Matrix& matrix, std::size_t piece_bytes);

}  // namespace proofmill::gpu
