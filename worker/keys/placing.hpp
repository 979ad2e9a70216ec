#pragma once

#include <memory>
#include <span>
#include <vector>

#include "worker/keys/cached_key.hpp"

namespace proofmill {

/// Loads a key on all the engines at once, and says how each fared. With `only_whole` it loads nothing, and
/// gives nothing, unless each has room for all of the key.
[[nodiscard]] std::vector<Placement> place_key(std::span<const std::shared_ptr<Engine>> engines,
                                               const std::shared_ptr<const groth16::AnyKey>& key, KeyUse use,
                                               bool only_whole);

}  // namespace proofmill
