#pragma once

#include <string>

#include "proofs/groth16/circom/container.hpp"
#include "proofs/groth16/circuit.hpp"
#include "proofs/witness_source.hpp"

namespace proofmill::circom {

/// A witness in a .wtns file.
class WtnsFile final : public WitnessSource {
 public:
  /// Checks the file against the shape of the key that `key_name` names.
  WtnsFile(const std::string& path, const groth16::Shape& shape, const std::string& key_name);

  [[nodiscard]] const PublicSignals& public_signals() const { return signals_; }

  [[nodiscard]] SynthesisNeeds needs() const override { return {PackedWitness::max_bytes(shape_.wires)}; }

  /// Throws if a value is not below r.
  [[nodiscard]] Synthesised synthesise(const SynthesisContext& context) const override;

 private:
  void read(std::size_t first, std::span<U256> out) const;

  Container file_;
  groth16::Shape shape_;
  std::span<const std::byte> values_;
  PublicSignals signals_;
};

}  // namespace proofmill::circom
