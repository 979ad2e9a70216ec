#pragma once

// The commitment's parameters, and the soundness that proven bounds give them. docs/hash/protocol.md cites
// the bounds.

#include <cstdint>
#include <limits>
#include <vector>

#include "proofs/commitment/level.hpp"

namespace proofmill::commitment {

/// Round-by-round soundness: −log₂ of the best chance that one try at one challenge lets a false claim
/// through.
struct Soundness {
  double bits = std::numeric_limits<double>::infinity();
  double bits_without_grinding = std::numeric_limits<double>::infinity();

  void add_round(double round_bits, unsigned grinding_bits);

  /// A round in which `bad_challenges` of the field's 2^field_bits let a false claim through.
  void add_field_round(double bad_challenges, unsigned field_bits, unsigned grinding_bits);
};

/// The grinding that brings such a round to the target.
[[nodiscard]] unsigned grinding_bits_for(std::uint64_t bad_challenges, unsigned field_bits,
                                         unsigned target_bits);

struct Plan {
  unsigned field_bits;  ///< The challenges' field has at least 2^this elements.
  std::vector<Level> levels;
  unsigned round_grinding_bits;  ///< For each round over the last vector.
};

inline constexpr unsigned min_log_columns = 8;

/// For a first table of this shape.
[[nodiscard]] Plan make_plan(unsigned field_bits, unsigned target_bits, unsigned rows, unsigned row_variables,
                             unsigned log_columns);

/// The most that an opening adds to a proof, with elements of this size.
[[nodiscard]] std::size_t max_opening_bytes(const Plan& plan, std::size_t element_bytes);

[[nodiscard]] Soundness soundness_of(const Plan& plan);

}  // namespace proofmill::commitment
