#pragma once

#include "gpu/arena.hpp"
#include "gpu/runtime.hpp"
#include "proofs/groth16/matrix.hpp"

namespace proofmill::gpu {

/// A matrix on the card. A short row is one thread's work. A long one is cut into segments, each a warp's, so
/// a row of a million terms holds nothing up.
class DeviceMatrix {
 public:
  DeviceMatrix(const groth16::Matrix& matrix, const Stream& stream);

  [[nodiscard]] std::size_t scratch_bytes() const;

  /// Queues product = matrix · witness. Does nothing for a matrix that is absent.
  template <class Fr>
  void multiply(const WitnessView& witness, Fr* product, Arena scratch, const Stream& stream) const;

 private:
  std::size_t rows_;
  DeviceMemory row_start_, terms_, dictionary_, segments_, long_rows_;
};

}  // namespace proofmill::gpu
