#pragma once

// From a packed witness on the card to the terms of its MSMs.

#include "gpu/groth16/layout.hpp"
#include "gpu/msm/order.hpp"
#include "proofs/wire_set.hpp"

namespace proofmill::gpu {

/// Queues the ranking of a witness whose bytes are at `uploaded`, keeping the ranks in `arena`.
[[nodiscard]] WitnessView rank_witness(const std::byte* uploaded, std::uint32_t wires, Arena& arena,
                                       const Stream& stream);

/// A slice of a WireSet, with a copy on the card. Places count from the slice's first point.
class DeviceWireSet {
 public:
  DeviceWireSet(const WireSet& set, const Slice& slice, const Stream& stream);

  struct Counts {
    std::uint32_t ones, full;
  };

  /// How many members are one, and how many are listed. The host counts, so that it need not wait for the
  /// card to size the MSM.
  [[nodiscard]] Counts count(std::span<const WitnessBlock> witness) const;

  /// Queues the listing of those members, keeping the lists in `arena`.
  [[nodiscard]] MsmTerms select(const WitnessView& whole, Counts counts, Arena& arena,
                                const Stream& stream) const;

 private:
  Slice slice_;
  Buffer<std::uint64_t> host_words_;
  DeviceMemory words_, ranks_;
};

}  // namespace proofmill::gpu
