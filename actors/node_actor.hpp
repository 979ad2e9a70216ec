#pragma once

#include <caf/fwd.hpp>
#include <memory>

#include "proofs/engine.hpp"

namespace proofmill {

/// How many partitions keep a node with this engine busy: those under way, and one more ready for each.
[[nodiscard]] inline unsigned node_slots(const Engine& engine) { return 2 * engine.concurrency(); }

/// A worker node. It takes LoadKey and StartAttempt, and answers `coordinator`. An attempt goes to a
/// synthesis thread and then to the engine's actor.
caf::behavior node_actor(caf::event_based_actor* self, const caf::actor& coordinator,
                         const std::shared_ptr<Engine>& engine);

}  // namespace proofmill
