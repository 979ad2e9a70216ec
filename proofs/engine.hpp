#pragma once

// What a device implements: the CPU in proofs/, and a card in gpu/.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "base/error.hpp"
#include "base/time.hpp"
#include "proofs/witness.hpp"

namespace proofmill {

namespace groth16 {
struct AnyKey;
struct Shape;
}  // namespace groth16

namespace gkr {
struct Key;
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

/// When a proof passed through a card, by the card's events, on the host's clock.
struct CardTimes {
  TimePoint picked_up;  ///< It had a lane.
  TimePoint start;      ///< Its first kernel started.
  TimePoint end;        ///< Its last kernel ended.
  double kernel_ms;     ///< Without the waits for a streamed key's points.
};

/// A proof that nobody has verified, and where its time went.
struct Proved {
  Bytes proof;
  std::vector<PhaseTime> phases;
  std::optional<CardTimes> card_times = std::nullopt;
};

/// A circuit cannot fit a device or a node, whatever else is dropped. The message gives both numbers.
class TooLarge : public Error {
 public:
  TooLarge(const std::string& message, std::string hint)
      : Error(ErrorKind::environment, message, std::move(hint)) {}
};

/// The most host memory that a key makes an engine take, beside the key itself and the witnesses.
struct HostNeeds {
  std::uint64_t loading_bytes = 0;
  std::uint64_t loaded_bytes = 0;  ///< From then on, with what its proofs take.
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
  [[nodiscard]] virtual Proved prove(const Witness& witness) = 0;

  /// The same, ahead of the proofs that have not started. One such call may be made beyond the engine's
  /// concurrency, if that is more than one.
  [[nodiscard]] virtual Proved prove_urgently(const Witness& witness) { return prove(witness); }

  /// Whether it proves from an OutlinedWitness too.
  [[nodiscard]] virtual bool takes_outline() const { return false; }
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

  /// The same for a layered circuit. Its prover takes a RawWitness.
  [[nodiscard]] virtual std::unique_ptr<Prover> load_layered(const std::shared_ptr<const gkr::Key>& /*key*/) {
    throw environment_error(name() + " does not prove layered circuits");
  }

  /// What may be used of a card's memory; 0 for a CPU.
  [[nodiscard]] virtual std::uint64_t card_bytes() const { return 0; }

  /// The NUMA node that the device hangs on, as the system numbers them.
  [[nodiscard]] virtual std::optional<unsigned> numa_node() const { return std::nullopt; }

  /// `expanded_bytes` are the points for which a test key holds logarithms.
  [[nodiscard]] virtual HostNeeds host_needs(const groth16::Shape& /*shape*/,
                                             std::uint64_t /*expanded_bytes*/) const {
    return {};
  }

  /// Whether the key would lie whole beside those that are loaded.
  [[nodiscard]] virtual bool has_room_for(const groth16::AnyKey& /*key*/) { return true; }

  /// Makes the caller's pages as fast to read as `witness_allocator`'s, for every engine of this kind, until
  /// the result is dropped. Throws if it cannot.
  [[nodiscard]] virtual std::shared_ptr<void> pin(std::span<std::byte> /*memory*/) const { return nullptr; }

  /// After an error: why the device cannot go on in this process, or nothing if it can.
  [[nodiscard]] virtual std::optional<std::string> fault() const { return std::nullopt; }
};

}  // namespace proofmill
