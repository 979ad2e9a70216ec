#pragma once

#include "actors/coordinator_service.hpp"
#include "protocol/rpc/channel.hpp"

namespace proofmill::cli {

/// Dials a coordinator as a client would, with a certificate made for the occasion, and asks what both its
/// dispatcher and its journal must answer. Throws as a Channel does, or if the answer takes too long.
void call_own_coordinator(const CoordinatorOptions& options);

}  // namespace proofmill::cli
