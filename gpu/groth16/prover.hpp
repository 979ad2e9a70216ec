#pragma once

#include <memory>

#include "gpu/card.hpp"

namespace proofmill::gpu {

/// Puts as much of the key on the card as fits. It keeps the host's copy only if it must stream the rest.
[[nodiscard]] std::unique_ptr<Prover> make_groth16_prover(Card& card,
                                                          const std::shared_ptr<const groth16::AnyKey>& key,
                                                          KeyUse use);

}  // namespace proofmill::gpu
