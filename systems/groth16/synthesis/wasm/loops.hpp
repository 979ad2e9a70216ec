#pragma once

#include <vector>

#include "systems/groth16/synthesis/wasm/steps.hpp"

namespace proofmill::wasm {

/// For each step, whether a later jump can go back to it.
[[nodiscard]] std::vector<bool> find_steps_in_loops(const Routine& routine);

/// The i32 variables that those steps read most, at most `count` of them.
[[nodiscard]] std::vector<std::uint32_t> most_read_variables(const Routine& routine,
                                                             const std::vector<bool>& in_loop,
                                                             std::size_t count);

}  // namespace proofmill::wasm
