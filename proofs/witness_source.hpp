#pragma once

#include <functional>
#include <stop_token>
#include <utility>

#include "proofs/witness.hpp"

namespace proofmill {

/// Memory for one packed witness. It goes back to its pool with the last copy of `memory`.
struct WitnessBuffer {
  std::shared_ptr<std::byte> memory;
  int descriptor = -1;  ///< A file that another process can map to the same bytes, from 0; negative if none.
};

/// What a node lends to one synthesis.
struct SynthesisContext {
  /// Called at most once, for no more than the source's `witness_bytes`.
  std::function<WitnessBuffer(std::size_t bytes)> allocate = [](std::size_t bytes) {
    return WitnessBuffer{allocate_pageable(bytes)};
  };
  std::stop_token stop;        ///< Once it is set, the result is not wanted, and the source may throw.
  bool takes_outline = false;  ///< Every prover that may get the witness takes an OutlinedWitness.

  [[nodiscard]] WitnessAllocator allocator() const {
    return [this](std::size_t bytes) { return allocate(bytes).memory; };
  }
};

struct Synthesised {
  Witness witness;
  bool warm_up = false;  ///< Its time included work that later ones will not repeat, such as compiling.

  /// For a source that is known to make Groth16's.
  [[nodiscard]] PackedWitness packed() const { return std::get<PackedWitness>(witness); }
};

/// The most that one synthesis takes. A node reserves both before it starts.
struct SynthesisNeeds {
  std::size_t witness_bytes = 0;  ///< From the pool, until the proof is made.
  std::size_t working_bytes = 0;  ///< Beside it, until the synthesis ends.
  std::size_t input_bytes = 0;    ///< The part of that which a smaller input would not take.
};

/// The input of one partition. Safe to use from any thread, and more than once.
///
/// What it throws says whose fault it is: `rejected` and `bad_input` are the input's, `environment` is the
/// node's, and a HelperCrash may be either's.
class WitnessSource {
 public:
  virtual ~WitnessSource() = default;

  /// Whether `fetch` has anything to wait for.
  [[nodiscard]] virtual bool is_remote() const { return false; }

  /// Brings what the other calls need to this host. It mostly waits, so it is not counted as synthesis.
  virtual void fetch(const std::stop_token& /*stop*/) const {}

  [[nodiscard]] virtual SynthesisNeeds needs() const = 0;
  [[nodiscard]] virtual Synthesised synthesise(const SynthesisContext& context) const = 0;
};

/// A witness that is packed already, in memory that the engine can read.
class ReadyWitness final : public WitnessSource {
 public:
  explicit ReadyWitness(PackedWitness witness) : witness_(std::move(witness)) {}

  [[nodiscard]] SynthesisNeeds needs() const override { return {}; }
  [[nodiscard]] Synthesised synthesise(const SynthesisContext& /*context*/) const override {
    return {witness_};
  }

 private:
  PackedWitness witness_;
};

}  // namespace proofmill
