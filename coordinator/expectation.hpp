#pragma once

#include "coordinator/job.hpp"

namespace proofmill {

/// Why a node's witness is not of the request's input, if it is not. `input` and `signals` are its word.
[[nodiscard]] std::optional<std::string> find_mismatch(const Expectation& expected, const Digest& input,
                                                       const PublicSignals& signals);

}  // namespace proofmill
