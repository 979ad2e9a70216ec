#pragma once

#include <memory>
#include <optional>

#include "proofs/engine.hpp"
#include "proofs/gkr/circuit.hpp"
#include "proofs/gkr/tuning.hpp"

namespace proofmill::gkr {

struct PartOutcome {
  std::size_t bytes = 0;  ///< The part's size.
  std::vector<PhaseTime> phases;

  /// The first instance that has a non-zero value in an output that must be zero. If it is set, the part is
  /// not a valid proof.
  std::optional<std::uint32_t> unsatisfied;

  std::optional<CardTimes> card_times = std::nullopt;

  /// Set only by the CPU's prover: the process's CPU time in each phase, summed over all threads.
  std::vector<PhaseTime> cpu_phases;
};

/// Proves parts of one circuit on one device. All devices write the same bytes for the same part.
class PartProver {
 public:
  virtual ~PartProver() = default;

  /// The most instances that a part can have on this device. A power of two.
  [[nodiscard]] virtual std::uint32_t max_instances() const = 0;

  /// Writes the proof into `part`, which has room for PartSize::max_bytes(). The workspace is kept for the
  /// next call. Safe to call from several threads.
  [[nodiscard]] virtual PartOutcome prove(const Instances& instances, std::span<std::byte> part) = 0;
};

}  // namespace proofmill::gkr
