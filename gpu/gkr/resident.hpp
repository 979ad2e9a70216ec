#pragma once

#include "gpu/arena.hpp"
#include "proofs/gkr/wiring.hpp"

namespace proofmill::gkr::card {

/// What stays on a card between a circuit's proofs.
struct ResidentCircuit {
  using Upload = std::function<void(void* to, std::span<const std::byte>)>;

  /// Lays it out in the arena, which may be one that only measures.
  ResidentCircuit(const Circuit& source, const Wiring& wiring, const Tuning& chosen, gpu::Arena& arena,
                  const Upload& upload);

  /// Whether one block takes the whole layer.
  [[nodiscard]] bool is_small(std::size_t layer, unsigned log_instances) const;

  const Circuit* circuit;
  Tuning tuning;
  std::vector<LayerView> views;  ///< On the host, and pointing to the card.
  const LayerView* card_views;
  const void* coefficients;
};

/// A card's workspace starts with room for the sums of a round's blocks. The WorkspacePlan follows.
inline constexpr std::size_t block_sums_bytes = (std::size_t{1} << Tuning{}.log_round_blocks) * 6 * 32;

[[nodiscard]] std::size_t workspace_bytes(const Circuit& circuit, std::uint64_t instances,
                                          std::uint32_t private_values, const Tuning& tuning);

}  // namespace proofmill::gkr::card
