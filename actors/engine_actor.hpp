#pragma once

#include <caf/fwd.hpp>
#include <memory>

#include "proofs/engine.hpp"

namespace proofmill {

/// The actor of one card, or of the CPU. It takes LoadKey and Prove, runs each on a thread of its crew, and
/// answers `node`.
caf::behavior engine_actor(caf::event_based_actor* self, const caf::actor& node,
                           const std::shared_ptr<Engine>& engine);

}  // namespace proofmill
