#pragma once

#include "gpu/arena.hpp"
#include "proofs/gkr/steps/wiring.hpp"

namespace proofmill::gkr::card {

/// What stays on a card between a circuit's proofs.
struct ResidentCircuit {
  using Upload = std::function<void(void* to, std::span<const std::byte>)>;

  /// Lays the circuit out in `arena`. Pass an arena without memory to learn only the size.
  ResidentCircuit(const Circuit& source, const Wiring& wiring, const Tuning& chosen, gpu::Arena& arena,
                  const Upload& upload);

  /// Whether the layer is small enough for a single block to evaluate and prove it.
  [[nodiscard]] bool is_small(std::size_t layer, unsigned log_instances) const;

  const Circuit* circuit;
  Tuning tuning;
  std::vector<LayerView> views;  ///< A host array whose pointers are card addresses.
  const LayerView* card_views;
  const void* coefficients;
};

/// Room for the sums of a round's blocks.
inline constexpr std::size_t block_sums_bytes = (std::size_t{1} << Tuning{}.log_round_blocks) * 6 * 32;

/// The WorkspacePlan, those sums, and the commitment's buffers.
[[nodiscard]] std::size_t workspace_bytes(const Circuit& circuit, std::uint64_t instances,
                                          std::uint32_t private_values, const Tuning& tuning);

}  // namespace proofmill::gkr::card
