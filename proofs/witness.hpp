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

/// A packed witness's masks, followed by what a card needs to compute its list of values. A WindowPoSt's
/// takes 90 MB, where the packed witness takes 4 GB. proofs/poseidon/outline.hpp has the layout.
struct OutlinedWitness {
  struct Counts {
    std::size_t listed, inputs, known, paths;
  };

  std::shared_ptr<std::byte> memory;
  std::size_t size = 0;
  std::uint32_t wires = 0;
  Counts counts{};
  PublicSignals signals;

  [[nodiscard]] std::span<const std::byte> bytes() const { return {memory.get(), size}; }
  [[nodiscard]] std::span<const WitnessBlock> blocks() const {
    return {reinterpret_cast<const WitnessBlock*>(memory.get()), blocks_for(wires)};
  }

  /// What the packed witness will take.
  [[nodiscard]] std::size_t packed_bytes() const {
    return blocks().size_bytes() + counts.listed * sizeof(U256);
  }
};

using Witness = std::variant<PackedWitness, RawWitness, OutlinedWitness>;

}  // namespace proofmill
