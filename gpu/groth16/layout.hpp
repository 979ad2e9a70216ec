#pragma once

// Divides a card's memory between a Groth16 key and the workspace for its proofs.
//
// A key that fits is resident in full, with precomputed tables if memory is left over. Otherwise its queries
// are cut into parts, each with a range of H and a range of the wires, and the parts that do not fit are
// streamed from the host for every proof. A part's MSMs run while the next part arrives. H's MSM is limited
// by arithmetic, and the wires' MSMs by the transfer of their points. A part has some of each, so it keeps
// both the card and the PCIe link busy. In a sparse key the first quarter of the parts have none of H, so
// they can be used while H's scalars are still being computed.
//
// No single step of a small proof fills the card, so there the wires' MSMs run concurrently with each other
// and with the steps for H.

#include <cstdint>
#include <optional>
#include <vector>

#include "gpu/card_size.hpp"
#include "gpu/msm/plan.hpp"
#include "proofs/engine.hpp"
#include "proofs/groth16/circuit.hpp"
#include "proofs/wire_set.hpp"

namespace proofmill::gpu {

/// Queries over the same scalars, which share one sort.
struct QueryGroupSize {
  const WireSet* wires;  ///< Null for H.
  std::vector<GroupTraits> queries;
};

struct KeySize {
  groth16::Shape shape;
  std::size_t matrix_bytes;
  std::size_t matrix_piece_bytes;    ///< The largest piece in which a matrix is streamed.
  std::size_t matrix_scratch_bytes;  ///< The scratch memory of a matrix product.
  std::vector<QueryGroupSize> groups;
  std::size_t h_points = shape.h_size();  ///< Fewer in a shard's key.
};

/// The range of a group's wires and points that belongs to one part.
struct Slice {
  std::size_t first_block, end_block;  ///< Of the wires, 64 to a block.
  std::uint32_t first_point, points;
};

/// An ordinary key has none. Its MSM for H is so long that the smaller parts which the overlap needs would
/// cost more than the overlap saves.
[[nodiscard]] constexpr unsigned count_parts_without_h(groth16::Form form, unsigned parts) {
  return groth16::is_sparse(form) ? parts / 4 : 0;
}

[[nodiscard]] Slice slice_of(const KeySize& key, const WireSet* wires, unsigned part, unsigned parts);

struct KeyLayout {
  unsigned parts = 1;
  unsigned resident_parts = 1;
  std::size_t streamed_matrix_bytes = 0;
  std::vector<std::optional<Windows>> tables;  ///< For each group.
  BufferNeeds needs{};

  /// For each group after H's, the size of its own scratch memory, in which it runs concurrently with the
  /// others. Empty if the groups run one after another.
  std::vector<std::size_t> side_bytes;

  /// The workspace that a proof needs, beside its witness, to stream parts during the quotient's transforms.
  std::size_t overlap_bytes = 0;
  unsigned parts_without_h = 0;

  /// Resident parts are spread evenly among the streamed ones, so that copies continue while they are in use.
  /// The parts without H are the last to stay resident, since the link has nothing else to carry then.
  [[nodiscard]] bool is_resident(unsigned part) const {
    const unsigned later = parts - parts_without_h;
    const unsigned from_end = parts - part;
    if (resident_parts >= later) return from_end <= resident_parts;
    return from_end <= later && from_end * resident_parts / later != (from_end - 1) * resident_parts / later;
  }
};

/// Throws TooLarge or CardOccupied, naming both sizes, if even streaming all of the key leaves no room for
/// the work.
[[nodiscard]] KeyLayout lay_out_key(const KeySize& key, const CardRoom& room, KeyUse use,
                                    const Tuning& tuning);

}  // namespace proofmill::gpu
