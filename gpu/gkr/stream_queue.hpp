#pragma once

#include "gpu/gkr/resident.hpp"
#include "gpu/phase_clock.hpp"

namespace proofmill::gkr::card {

/// Queues a whole part on the stream, with its phases on the clock. See queue_part.
template <class Base, class F>
void queue_on_stream(const gpu::Stream& stream, gpu::PhaseClock& clock, const ResidentCircuit& resident,
                     const Instances& instances, std::byte* workspace, Control& control,
                     std::span<std::byte> part);

}  // namespace proofmill::gkr::card
