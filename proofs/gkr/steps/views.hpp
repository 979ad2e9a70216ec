#pragma once

// What the steps of a proof see: plain pointers into the memory of the processor that runs them.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "math/portability.hpp"
#include "proofs/gkr/hashing.hpp"

namespace proofmill::gkr {

/// A GateList, with null for what is empty.
struct Gates {
  const std::uint32_t* starts = nullptr;
  const std::uint32_t* first = nullptr;
  const std::uint32_t* second = nullptr;
  const std::uint32_t* coefficients = nullptr;

  [[nodiscard]] PM_INLINE bool empty() const { return starts == nullptr; }
};

/// The rows that have more than Tuning::long_row gates of some kind.
struct LongRows {
  const std::uint32_t* rows = nullptr;
  std::uint32_t count = 0;
};

struct LayerView {
  Gates products, sums, powers, constants, publics;

  /// In rows by an input. `first` is the output, and `second` a product's other input.
  Gates products_by_left, sums_by_input, powers_by_input, products_by_right;
  LongRows long_outputs, long_lefts, long_rights;

  std::uint32_t log_inputs;
  std::uint32_t log_outputs;
  std::uint64_t input_offset;  ///< Of its level in Run::levels, in bytes for each instance.
  std::uint64_t output_offset;
  bool writes_to_table;  ///< Its outputs are the circuit's, or must be widened, so they pass through there.
  bool has_two_claims;   ///< The layer above has products.

  /// Its messages start at first_message + first_message_step · log(instances).
  std::uint32_t first_message = 0;
  std::uint32_t first_message_step = 0;
};

inline constexpr std::uint32_t no_instance = 0xffffffff;

struct Control {
  Hash transcript;
  std::uint32_t first_unsatisfied = no_instance;
  std::uint32_t blocks_done = 0;  ///< In a card's current round.

  [[nodiscard]] std::optional<std::uint32_t> unsatisfied() const {
    return first_unsatisfied == no_instance ? std::nullopt : std::optional(first_unsatisfied);
  }
};

/// One proof's memory. A level has wire w of instance n at (w << log_instances) + n, so that one gate's work
/// for many instances is contiguous. "Narrow" values are those of the base field, where F extends it.
template <class F>
struct Run {
  std::uint32_t log_instances;
  std::uint32_t log_whole_eq;
  Control* control;
  const void* narrow_coefficients;
  F* coefficients;  ///< The fixed ones, then the random ones.
  std::byte* levels;
  void* narrow_publics;
  F* publics;
  F* table;        ///< What a sumcheck multiplies the level by. Inputs and outputs pass through it before.
  F* powers;       ///< What it multiplies the level's fifth power by.
  F* folded;       ///< The level, from the second round on.
  F* collapsed;    ///< The level at the instances' point: one entry for each wire.
  F* instance_eq;  ///< See InstanceEq.
  F* output_eq;
  F* input_eq;
  F* left_point;   ///< The instances' coordinates, then the wires', each from the lowest bit up.
  F* right_point;  ///< The wires' coordinates.
  F* mix;          ///< The weight of the claim at the right point.
  F* messages;

  template <class Value>
  [[nodiscard]] PM_INLINE const Value* coefficients_in() const {
    return static_cast<const Value*>(std::is_same_v<Value, F> ? coefficients : narrow_coefficients);
  }

  template <class Value>
  [[nodiscard]] PM_INLINE const Value* publics_in() const {
    return static_cast<const Value*>(std::is_same_v<Value, F> ? publics : narrow_publics);
  }

  template <class Value>
  [[nodiscard]] PM_INLINE Value* level(std::uint64_t offset) const {
    return reinterpret_cast<Value*>(levels + (offset << log_instances));
  }
};

/// Where a proof's time goes.
enum class Phase : std::uint8_t { upload, hash, evaluate, tables, sumcheck, download };

[[nodiscard]] constexpr const char* phase_name(Phase phase) {
  constexpr const char* names[] = {"upload", "hash", "evaluate", "tables", "sumcheck", "download"};
  return names[static_cast<std::size_t>(phase)];
}

}  // namespace proofmill::gkr
