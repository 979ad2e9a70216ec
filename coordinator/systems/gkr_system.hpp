#pragma once

#include "coordinator/systems/proof_system.hpp"

namespace proofmill {

/// Layered circuits in Expander's files, and the built-in Keccak. A circuit or a request that could take more
/// than `memory_bytes` to read is refused.
[[nodiscard]] std::shared_ptr<const ProofSystem> gkr_system(std::uint64_t memory_bytes);

}  // namespace proofmill
