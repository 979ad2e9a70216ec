#pragma once

#include <caf/actor.hpp>
#include <caf/fwd.hpp>

#include "worker/node_setup.hpp"

namespace proofmill {

/// Starts a worker node, linked to `owner`, with which it speaks as actors/node_messages.hpp says.
[[nodiscard]] caf::actor spawn_node(caf::event_based_actor* owner, NodeSetup setup);

}  // namespace proofmill
