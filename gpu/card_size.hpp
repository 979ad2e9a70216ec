#pragma once

#include <cstddef>

namespace proofmill::gpu {

/// What plans need to know of a card.
struct CardSize {
  unsigned multiprocessors;
  std::size_t memory_bytes;
};

}  // namespace proofmill::gpu
