#pragma once

#include "proofs/outcome.hpp"
#include "proofs/verifier.hpp"
#include "protocol/work.hpp"

namespace proofmill {

/// Passes on a node's result only if its proof holds for the signals of the request. Adds the "verify" phase.
[[nodiscard]] Outcome verify_result(const Verifier& verifier, const std::optional<PublicSignals>& signals,
                                    AttemptResult result);

}  // namespace proofmill
