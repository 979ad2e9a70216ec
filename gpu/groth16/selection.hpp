#pragma once

// From a packed witness on the card to the terms of its MSMs.

#include "gpu/msm/order.hpp"
#include "proofs/wire_set.hpp"

namespace proofmill::gpu {

/// Queues the ranking of a witness whose bytes are at `uploaded`, keeping the ranks in `arena`.
[[nodiscard]] WitnessView rank_witness(const std::byte* uploaded, std::uint32_t wires, Arena& arena,
                                       const Stream& stream);

/// The most that rank_witness and one selection take from an arena.
[[nodiscard]] std::size_t rank_bytes(std::uint32_t wires);
[[nodiscard]] std::size_t selection_bytes(std::uint32_t wires, std::uint32_t members);

/// A WireSet, with a copy on the card.
class DeviceWireSet {
 public:
  DeviceWireSet(const WireSet& set, const Stream& stream);

  [[nodiscard]] std::uint32_t size() const { return size_; }

  struct Counts {
    std::uint32_t ones, full;
  };

  /// How many members are one, and how many are listed. The host counts, so that it need not wait for the
  /// card to size the MSM.
  [[nodiscard]] Counts count(const PackedWitness& witness) const;

  /// Queues the listing of those members, keeping the lists in `arena`.
  [[nodiscard]] MsmTerms select(const WitnessView& witness, Counts counts, Arena& arena,
                                const Stream& stream) const;

 private:
  std::uint32_t size_;
  Buffer<std::uint64_t> host_words_;
  DeviceMemory words_, ranks_;
};

}  // namespace proofmill::gpu
