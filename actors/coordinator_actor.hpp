#pragma once

#include <caf/actor.hpp>
#include <caf/fwd.hpp>

#include "coordinator/dispatcher.hpp"

namespace proofmill {

/// Starts the coordinator's actor with its pacer and its verifiers, all linked to `keeper`. It speaks as
/// actors/coordinator_messages.hpp says, and lets no result out unverified.
[[nodiscard]] caf::actor spawn_coordinator(caf::event_based_actor* keeper, Dispatcher::Options options);

}  // namespace proofmill
