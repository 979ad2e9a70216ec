#pragma once

#include <utility>
#include <vector>

#include "proofs/packed_witness.hpp"

namespace proofmill {

using PublicSignals = std::vector<U256>;

/// The input of one partition. The coordinator reads its public signals, and a node makes its witness.
class WitnessSource {
 public:
  virtual ~WitnessSource() = default;

  [[nodiscard]] virtual const PublicSignals& public_signals() const = 0;

  /// Writes the witness into memory from `allocate`. Safe to call from any thread, and more than once.
  [[nodiscard]] virtual PackedWitness synthesise(const WitnessAllocator& allocate) const = 0;
};

/// A witness that is packed already.
class ReadyWitness final : public WitnessSource {
 public:
  ReadyWitness(PublicSignals signals, PackedWitness witness)
      : signals_(std::move(signals)), witness_(std::move(witness)) {}

  [[nodiscard]] const PublicSignals& public_signals() const override { return signals_; }
  [[nodiscard]] PackedWitness synthesise(const WitnessAllocator& /*allocate*/) const override {
    return witness_;
  }

 private:
  PublicSignals signals_;
  PackedWitness witness_;
};

}  // namespace proofmill
