#pragma once

#include <vector>

#include "proofs/engine.hpp"

namespace proofmill::gpu {

/// The times of one proof on a card.
struct CardUse {
  std::vector<PhaseTime> phases;
  CardTimes card_times;
};

}  // namespace proofmill::gpu
