#pragma once

// SHA-256 with the wires that bellperson's gadget has for it, in the two forms in which Filecoin hashes. Both
// end with one wire for the digest as a field element: little-endian, with its top two bits cleared.

#include <span>

#include "proofs/filecoin/witness/wire_writer.hpp"

namespace proofmill::filecoin {

inline constexpr std::size_t label_parents = 37;

/// A node of tree D: the children's bits, and then their hash.
U256 write_tree_node(WireWriter& out, const U256& left, const U256& right);

/// A PoRep's label. The parents are repeated until there are `label_parents`. All of the inputs have their
/// bits' wires already.
U256 write_label(WireWriter& out, const U256& replica_id, std::uint32_t layer, std::uint64_t node,
                 std::span<const U256> parents);

/// A path in tree D from a leaf that has its wire already. Returns the root. With `lists_siblings`, each
/// level starts with wires for its index's bit and its sibling.
U256 write_data_path(WireWriter& out, U256 leaf, std::uint32_t index, std::span<const U256> siblings,
                     bool lists_siblings);

}  // namespace proofmill::filecoin
