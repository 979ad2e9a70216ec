#pragma once

// What passes between the pacer and a node's PaceKeeper.

#include <cstdint>
#include <vector>

#include "base/time.hpp"
#include "proofs/ids.hpp"

namespace proofmill {

/// What holds a node back.
enum class Limit : std::uint8_t { no_work, card, synthesis, memory, network };

struct FlowReport {};

struct Pace {};

}  // namespace proofmill
