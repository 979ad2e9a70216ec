#pragma once

#include <memory>

#include "gpu/commitment/queue.hpp"
#include "proofs/hash/protocol/device.hpp"

namespace proofmill::hash::card {

inline constexpr const char* first_kernel_phase = "witness";

using commitment::card::ProofQueue;

[[nodiscard]] std::unique_ptr<Device> make_device(ProofQueue& queue);

}  // namespace proofmill::hash::card
