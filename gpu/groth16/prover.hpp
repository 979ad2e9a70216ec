#pragma once

#include <memory>

#include "gpu/card.hpp"

namespace proofmill::gpu {

/// Puts the whole key on the card. The host's copy is not needed afterwards.
[[nodiscard]] std::unique_ptr<Prover> make_groth16_prover(Card& card, const groth16::AnyKey& key, KeyUse use);

}  // namespace proofmill::gpu
