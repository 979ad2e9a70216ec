#pragma once

// The data that the steps of a proof work on, as plain pointers into the memory of the device that runs them.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "proofs/gkr/hashing.hpp"
#include "proofs/gkr/steps/level.hpp"

namespace proofmill::gkr {

/// A view of a GateList. An empty column is a null pointer.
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

/// A layer's products and then its x⁵ gates, for the rounds over the instances. Those work only on the wires
/// that these gates read, each of which has a slot.
struct NonlinearGates {
  const std::uint32_t* wires = nullptr;  ///< Of each slot.
  const std::uint32_t* outputs = nullptr;
  const std::uint32_t* coefficients = nullptr;
  const std::uint32_t* first_slots = nullptr;
  const std::uint32_t* second_slots = nullptr;
  std::uint32_t slots = 0;
  std::uint32_t products = 0;
  std::uint32_t count = 0;
};

/// Where a layer's values lie in ProofMemory::levels, in bits for one instance.
struct LevelOffsets {
  std::uint64_t inputs = 0;

  /// Where the layer before writes those inputs. It differs if they must first be converted to the challenge
  /// field.
  std::uint64_t written_inputs = 0;
  std::uint64_t outputs = 0;
};

struct LayerView {
  Gates products, sums, powers, constants, publics;

  /// The same gates with a row for each input. Here `first` is the output, and `second` is a product's other
  /// input.
  Gates products_by_left, sums_by_input, powers_by_input, products_by_right;
  LongRows long_outputs, long_lefts, long_rights;
  NonlinearGates nonlinear;

  std::uint32_t log_inputs;
  std::uint32_t log_outputs;
  LevelOffsets offsets;
  bool is_wide;         ///< Its values lie in the challenge field.
  bool is_last;         ///< Its outputs go to ProofMemory::table.
  bool has_two_claims;  ///< The next layer has products, so its proof leaves two claims.

  /// Its messages start at first_message + first_message_step · log(instances).
  std::uint32_t first_message = 0;
  std::uint32_t first_message_step = 0;
};

inline constexpr std::uint32_t no_instance = 0xffffffff;

/// The state that the steps of a proof update in turn. The host reads it back at the end.
struct ProofState {
  Hash transcript;
  std::uint32_t first_unsatisfied = no_instance;
  std::uint32_t blocks_done = 0;  ///< How many of a card's blocks have finished the current round.

  [[nodiscard]] std::optional<std::uint32_t> unsatisfied() const {
    return first_unsatisfied == no_instance ? std::nullopt : std::optional(first_unsatisfied);
  }
};

/// One proof's memory. F is the challenge field. If F is an extension, the `narrow` arrays hold elements of
/// its base field.
template <class F>
struct ProofMemory {
  std::uint32_t log_instances;
  std::uint32_t log_whole_eq;
  ProofState* control;
  const BaseOf<F>* narrow_coefficients;
  F* coefficients;  ///< The fixed ones, then the random ones.
  std::byte* levels;
  std::byte* narrow_publics;
  F* publics;
  F* table;         ///< H in rounds.hpp. Before the sumchecks it holds the raw inputs, then the outputs.
  F* powers;        ///< P in rounds.hpp.
  F* folded;        ///< The folded values, from a sumcheck's second round on.
  F* collapsed;     ///< The level with its instance variables fixed: one entry for each wire.
  F* gate_weights;  ///< One for each of NonlinearGates.
  F* column_sums;   ///< See `sum_columns`.
  F* instance_eq;   ///< See InstanceEq.
  F* output_eq;
  F* input_eq;
  F* left_point;   ///< The instances' coordinates, then the wires', each from the lowest bit up.
  F* right_point;  ///< The wires' coordinates.
  F* mix;          ///< The weight of the claim at the right point.
  F* messages;

  template <class Value>
  [[nodiscard]] PM_INLINE const Value* coefficients_in() const {
    if constexpr (std::is_same_v<Value, F>) {
      return coefficients;
    } else {
      return narrow_coefficients;
    }
  }

  template <class Value>
  [[nodiscard]] PM_INLINE Level<Value> publics_in() const {
    return level_at<Value>(std::is_same_v<Value, F> ? static_cast<void*>(publics) : narrow_publics);
  }

  template <class Value>
  [[nodiscard]] PM_INLINE Level<Value> level(std::uint64_t offset) const {
    return level_at<Value>(levels + (offset << log_instances) / 8);
  }
};

/// The phases by which a proof's time is reported. `instances` and `sumcheck` are the rounds over the
/// instances and over the wires.
enum class Phase : std::uint8_t {
  upload,
  hash,
  commit,
  evaluate,
  instances,
  tables,
  sumcheck,
  open,
  download
};

[[nodiscard]] constexpr const char* phase_name(Phase phase) {
  constexpr const char* names[] = {"upload", "hash",     "commit", "evaluate", "instances",
                                   "tables", "sumcheck", "open",   "download"};
  return names[static_cast<std::size_t>(phase)];
}

}  // namespace proofmill::gkr
