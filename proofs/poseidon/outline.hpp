#pragma once

// A witness is made in two steps. The first walks the circuit, writes the two masks of every wire, and notes
// where each listed value comes from: that is its outline. The second computes the paths, which is most of
// the work, on the CPU or on a card.

#include <optional>
#include <span>
#include <vector>

#include "proofs/poseidon/path.hpp"
#include "proofs/witness.hpp"

namespace proofmill::poseidon {

struct KnownValue {
  U256 value;
  std::uint32_t place;  ///< In the witness's list.
};

/// All of an outline but its masks.
struct Outline {
  std::vector<KnownValue> known;
  std::vector<Path> paths;  ///< Paths of one shape are next to each other.
  std::vector<U256> inputs;
  std::size_t listed = 0;  ///< How many values the witness lists.
};

/// Computes the paths on all threads. Writes the witness's list into `values` unless that is null. Returns
/// the first path in the circuit that does not lead to its root, if there is one.
[[nodiscard]] std::optional<Path> fill(const Outline& outline, U256* values);

/// Where the parts of an OutlinedWitness lie after its masks, as offsets in bytes from the masks' end.
struct OutlineLayout {
  explicit OutlineLayout(const OutlinedWitness::Counts& counts);

  std::size_t constants = 0;
  std::size_t inputs, known, paths, end;
};

[[nodiscard]] OutlinedWitness::Counts counts_of(const Outline& outline);

/// Writes the outline and the hashes' constants as OutlineLayout says.
void copy_outline(const Outline& outline, std::byte* destination);

}  // namespace proofmill::poseidon
