#pragma once

#include <caf/actor.hpp>
#include <caf/fwd.hpp>
#include <functional>

namespace proofmill {

/// How a coordinator reaches its node.
struct NodeLink {
  /// Starts the node's actor, linked to the coordinator that is passed.
  std::function<caf::actor(caf::event_based_actor*)> spawn;
  unsigned slots;
};

/// The coordinator. It takes AddCircuit and Submit from clients, and lets no result out unverified.
[[nodiscard]] caf::actor spawn_coordinator(caf::actor_system& system, const NodeLink& node,
                                           unsigned verifiers);

}  // namespace proofmill
