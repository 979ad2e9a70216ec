#pragma once

#include <algorithm>
#include <optional>

#include "proofs/gkr/input_plan.hpp"
#include "proofs/gkr/steps/views.hpp"
#include "proofs/gkr/tuning.hpp"

namespace proofmill::gkr {

/// Where each layer's values lie. Level 0 is last, so that its commitment's padding can follow it.
[[nodiscard]] std::vector<LevelOffsets> level_offsets(const Circuit& circuit);

/// The offset of each array within the one block of memory that a proof uses, on the CPU or on a card.
/// ProofMemory says what each array holds. None of them needs to be zeroed.
struct WorkspacePlan {
  WorkspacePlan(const Circuit& circuit, std::uint64_t instances, std::uint32_t private_values,
                const Tuning& tuning = {});

  /// The block, and the commitment's own memory.
  [[nodiscard]] std::size_t total_bytes() const {
    return bytes + (input_plan ? input_plan->working_bytes() : 0);
  }

  std::optional<InputPlan> input_plan;
  std::size_t control = 0;
  std::size_t coefficients = 0;
  std::size_t levels = 0;
  std::size_t inputs = 0;  ///< Level 0 in the base field, within `levels`.
  std::size_t narrow_publics = 0;
  std::size_t publics = 0;
  std::size_t table = 0;
  std::size_t powers = 0;
  std::size_t folded = 0;
  std::size_t collapsed = 0;
  std::size_t gate_weights = 0;
  std::size_t column_sums = 0;
  std::size_t instance_eq = 0;
  std::size_t output_eq = 0;
  std::size_t input_eq = 0;
  std::size_t points = 0;
  std::size_t messages = 0;
  std::size_t opening = 0;  ///< StepOpener's scratch.
  std::size_t outputs = 0;  ///< The outputs in the proof's format.
  std::size_t hashes = 0;   ///< Every level of a tree hash.
  std::size_t bytes = 0;
};

/// The default size of a workspace on a device with this much memory: a quarter of it, but at most 4 GiB.
/// Larger parts would be little faster, and the cap makes all large devices cut the same parts and write the
/// same files.
[[nodiscard]] constexpr std::uint64_t workspace_allowance(std::uint64_t memory_bytes) {
  return std::min(memory_bytes / 4, std::uint64_t{4} << 30);
}

/// The largest power of two of instances whose part can be proved in this much memory. It is 1 even if one
/// instance does not fit.
[[nodiscard]] std::uint32_t instances_that_fit(const Circuit& circuit, std::uint64_t workspace_bytes);

}  // namespace proofmill::gkr
