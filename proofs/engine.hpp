#pragma once

// What a device implements: the CPU in proofs/, and a card in gpu/.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "proofs/packed_witness.hpp"

namespace proofmill {

namespace groth16 {
struct AnyKey;
}

struct PhaseTime {
  std::string name;
  double ms;
};

/// Adds to the phase of that name, or appends one.
inline void add_phase_time(std::vector<PhaseTime>& phases, const std::string& name, double ms) {
  for (PhaseTime& phase : phases) {
    if (phase.name != name) continue;
    phase.ms += ms;
    return;
  }
  phases.push_back({name, ms});
}

/// A proof that nobody has verified, and where its time went.
struct Proved {
  Bytes proof;
  std::vector<PhaseTime> phases;
};

/// How much work on a key will be repaid.
enum class KeyUse : std::uint8_t {
  once,      ///< Load it as fast as possible.
  resident,  ///< Spend time and spare memory on tables that make each proof faster.
};

/// A key, loaded on an engine. It must not outlive the engine.
class Prover {
 public:
  virtual ~Prover() = default;

  /// Blocks until the proof is made. Safe to call from several threads.
  [[nodiscard]] virtual Proved prove(const PackedWitness& witness) = 0;
};

class Engine {
 public:
  virtual ~Engine() = default;

  /// The device, for people: "cpu (16 threads)".
  [[nodiscard]] virtual std::string name() const = 0;

  /// How many proofs under way at once keep the device busy.
  [[nodiscard]] virtual unsigned concurrency() const = 0;

  /// Memory from which this engine reads a witness fastest. The allocator may outlive the engine.
  [[nodiscard]] virtual WitnessAllocator witness_allocator() const = 0;

  /// The prover keeps `key` only if it needs the host's copy.
  [[nodiscard]] virtual std::unique_ptr<Prover> load(std::shared_ptr<const groth16::AnyKey> key,
                                                     KeyUse use) = 0;
};

}  // namespace proofmill
