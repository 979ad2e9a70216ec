#pragma once

// Selects the terms of each MSM from a packed witness on the card.

#include "gpu/groth16/layout.hpp"
#include "gpu/msm/order.hpp"
#include "proofs/wire_set.hpp"

namespace proofmill::gpu {

/// Queues the computation of WitnessView::full_before, in `arena`, for the packed witness at `uploaded`.
[[nodiscard]] WitnessView rank_witness(const std::byte* uploaded, std::uint32_t wires, Arena& arena,
                                       const Stream& stream);

struct TermCounts {
  std::uint32_t ones, full;
};

/// A slice of a WireSet, with a copy on the card. Indices of points count from the slice's first point.
class DeviceWireSet {
 public:
  DeviceWireSet(const WireSet& set, const Slice& slice, const Stream& stream);

  /// How many of the set's wires are 1, and how many have full-size values. The host counts them itself, so
  /// that it can plan the MSM without waiting for the card.
  [[nodiscard]] TermCounts count(std::span<const WitnessBlock> witness) const;

  /// Queues kernels that list those wires' points and scalars. The lists stay allocated in `arena`.
  [[nodiscard]] MsmTerms select(const WitnessView& whole, TermCounts counts, Arena& arena,
                                const Stream& stream) const;

 private:
  Slice slice_;
  Buffer<std::uint64_t> host_words_;
  DeviceMemory words_, ranks_;
};

}  // namespace proofmill::gpu
