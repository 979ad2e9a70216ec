#pragma once

#include "gpu/groth16/matrix_pieces.hpp"
#include "gpu/key_part.hpp"
#include "proofs/groth16/row_output.hpp"

namespace proofmill::gpu {

/// A matrix that a card can multiply by.
class DeviceMatrix {
 public:
  /// The first `resident_pieces` stay on the card. Each proof streams any others from host memory, and then
  /// `matrix` must outlive this object.
  DeviceMatrix(const groth16::Matrix& matrix, const std::vector<MatrixPiece>& pieces,
               std::size_t resident_pieces, const Stream& stream);

  /// Queues the product of the matrix and the witness.
  template <class Fr>
  void multiply(const WitnessView& witness, const groth16::RowOutput<Fr>& output, Arena scratch,
                const Streams& streams) const;

 private:
  struct Piece {
    IndexRange rows, terms;
    DeviceMemory segments, long_rows;
  };

  DeviceMemory dictionary_;
  std::vector<PinnedRange> pinned_;
  std::vector<Piece> pieces_;
  std::vector<KeyPart> parts_;  ///< For each piece, its row starts and its terms.
};

/// Queues groth16::make_scalar_pair for each row.
template <class Fr>
void enqueue_scalar_pairs(Fr* pairs, const Fr* du, const Fr* dv, const Fr& r, std::size_t rows,
                          const Stream& stream);

}  // namespace proofmill::gpu
