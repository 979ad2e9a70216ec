#pragma once

#include <variant>

#include "proofs/packed_witness.hpp"

namespace proofmill {

/// A partition's input to a prover that is not Groth16's, laid out as that prover wants it.
struct RawWitness {
  std::shared_ptr<std::byte> memory;
  std::size_t size = 0;

  [[nodiscard]] std::span<const std::byte> bytes() const { return {memory.get(), size}; }
};

using Witness = std::variant<PackedWitness, RawWitness>;

}  // namespace proofmill
