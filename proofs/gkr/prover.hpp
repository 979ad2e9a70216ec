#pragma once

#include <memory>
#include <optional>

#include "proofs/engine.hpp"
#include "proofs/gkr/circuit.hpp"
#include "proofs/gkr/tuning.hpp"

namespace proofmill::gkr {

struct PartOutcome {
  std::vector<PhaseTime> phases;

  /// The first instance with an output that must be zero and is not. The part is then worthless.
  std::optional<std::uint32_t> unsatisfied;

  std::optional<CardTimes> card_times = std::nullopt;

  /// From the CPU's prover: the process's CPU time in each phase, on all threads.
  std::vector<PhaseTime> cpu_phases;
};

/// A circuit, loaded on a device. Every device writes the same bytes.
class PartProver {
 public:
  virtual ~PartProver() = default;

  /// The most that one part can have here. A power of two.
  [[nodiscard]] virtual std::uint32_t max_instances() const = 0;

  /// Fills a `part` of part_size. It keeps its workspace for the next call. Safe to call from several
  /// threads.
  [[nodiscard]] virtual PartOutcome prove(const Instances& instances, std::span<std::byte> part) = 0;
};

/// The vector instructions for M31. BN254's products use none.
enum class Isa : std::uint8_t { portable, avx2, avx512 };

/// The widest that this processor has, unless PROOFMILL_PORTABLE_ARITHMETIC is set.
[[nodiscard]] Isa best_isa();

[[nodiscard]] std::unique_ptr<PartProver> make_cpu_prover(std::shared_ptr<const Circuit> circuit,
                                                          const Tuning& tuning = {}, Isa isa = best_isa());

}  // namespace proofmill::gkr
