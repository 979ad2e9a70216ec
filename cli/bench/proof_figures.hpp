#pragma once

// Figures that the benchmarks of whole proofs share.

#include <vector>

#include "proofs/outcome.hpp"
#include "worker/node_setup.hpp"

namespace proofmill::cli {

/// How much of the time from the first kernel to the last the kernels ran. Small proofs overlap on a card.
[[nodiscard]] double kernel_percent(std::vector<AttemptTrace> traces);

[[nodiscard]] std::vector<PhaseTime> median_phases(const std::vector<Verified>& runs);

[[nodiscard]] double peak_host_gib();

}  // namespace proofmill::cli
