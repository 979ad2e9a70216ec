#pragma once

// Steps that consist of `size()` independent items. `run<Platform>(i)` does item i.

#include "proofs/gkr/steps/views.hpp"
#include "proofs/gkr/transcript.hpp"

namespace proofmill::gkr {

/// One level of a tree hash.
struct HashChunks {
  static constexpr std::size_t chunk_words = hash_chunk_bytes / 4;

  const std::uint32_t* words;
  std::size_t count;
  Hash* hashes;

  [[nodiscard]] PM_INLINE std::uint32_t size() const {
    return static_cast<std::uint32_t>(hash_chunks(count * 4));
  }

  template <class Platform>
  PM_INLINE void run(std::uint32_t i) const {
    const std::size_t left = count - i * chunk_words;
    hashes[i] = Platform::sha256(words + i * chunk_words,
                                 static_cast<std::uint32_t>(left < chunk_words ? left : chunk_words));
  }
};

/// Absorbs the root of a tree hash into the transcript.
struct AbsorbRoot {
  const Hash* root;
  ProofState* control;

  [[nodiscard]] static PM_INLINE std::uint32_t size() { return 1; }

  template <class Platform>
  PM_INLINE void run(std::uint32_t /*i*/) const {
    control->transcript = absorbed<Platform>(control->transcript, *root);
  }
};

/// Draws `count` challenges from the transcript's current state, which it leaves unchanged.
template <class F>
struct DrawChallenges {
  const ProofState* control;
  F* challenges;
  std::uint32_t count;

  [[nodiscard]] PM_INLINE std::uint32_t size() const { return count; }

  template <class Platform>
  PM_INLINE void run(std::uint32_t i) const {
    challenges[i] = drawn<F, Platform>(control->transcript, i);
  }
};

/// Copies elements of the base field into the challenge field.
template <class Pointer, class F>
struct Widen {
  Pointer from;
  F* to;
  std::uint32_t count;

  [[nodiscard]] PM_INLINE std::uint32_t size() const { return count; }

  template <class Platform>
  PM_INLINE void run(std::uint32_t i) const {
    to[i] = lift<F>(*(from + i));
  }
};

/// Transposes a range of each instance's inputs into a level. Wires are padded with zeros, and instances with
/// copies of the last one.
template <class Base>
struct Unpack {
  using Lanes = NarrowestLanes<Base>;

  const std::byte* packed;  ///< The first instance's first value.
  std::size_t instance_bytes;
  std::uint32_t instances;
  std::uint32_t values;
  Level<Base> level;
  std::uint32_t rows;
  std::uint32_t log_instances;

  [[nodiscard]] PM_INLINE std::uint32_t size() const { return (rows << log_instances) / Lanes::width; }

  template <class Platform>
  PM_INLINE void run(std::uint32_t i) const {
    const std::uint32_t first = i * Lanes::width;
    if constexpr (std::is_same_v<Base, Gf2>) {
      BitSlice slice{};
      for (std::uint32_t lane = 0; lane < Lanes::width; ++lane)
        slice.bits |= std::uint32_t{value_at(first + lane).value} << lane;
      Lanes::store(level + first, slice);
    } else {
      level[first] = value_at(first);
    }
  }

  [[nodiscard]] PM_INLINE Base value_at(std::uint32_t index) const {
    const std::uint32_t row = index >> log_instances;
    const std::uint32_t instance = index - (row << log_instances);
    const std::byte* const own = packed + (instance < instances ? instance : instances - 1) * instance_bytes;
    return row < values ? from_stored(reinterpret_cast<const Base*>(own)[row]) : Base{};
  }
};

/// Writes the outputs in the proof's format, and records the first instance that has a non-zero value in an
/// output that must be zero.
template <class Value>
struct PackOutputs {
  Level<Value> level;
  std::uint32_t outputs;
  std::uint32_t zero_outputs;
  std::uint32_t instances;
  std::uint32_t log_instances;
  Value* packed;
  ProofState* control;

  [[nodiscard]] PM_INLINE std::uint32_t size() const { return outputs << log_instances; }

  template <class Platform>
  PM_INLINE void run(std::uint32_t i) const {
    const std::uint32_t row = i >> log_instances;
    const std::uint32_t instance = i - (row << log_instances);
    if (instance >= instances) return;
    const Value value = *(level + i);
    if (row >= zero_outputs) {
      packed[instance * (outputs - zero_outputs) + row - zero_outputs] = to_stored(value);
    } else if (!value.is_zero()) {
      Platform::atomic_min(control->first_unsatisfied, instance);
    }
  }
};

}  // namespace proofmill::gkr
