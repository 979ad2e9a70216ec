#pragma once

#include <algorithm>

#include "proofs/gkr/circuit.hpp"
#include "proofs/gkr/tuning.hpp"

namespace proofmill::gkr {

/// Where everything that one proof writes lies in one block of memory, on the CPU or on a card. See Run for
/// what each piece holds. None needs to start as zero.
struct WorkspacePlan {
  WorkspacePlan(const Circuit& circuit, std::uint64_t instances, std::uint32_t private_values,
                const Tuning& tuning = {});

  std::size_t control = 0;
  std::size_t coefficients = 0;
  std::size_t levels = 0;
  std::size_t narrow_publics = 0;
  std::size_t publics = 0;
  std::size_t table = 0;
  std::size_t powers = 0;
  std::size_t folded = 0;
  std::size_t collapsed = 0;
  std::size_t instance_eq = 0;
  std::size_t output_eq = 0;
  std::size_t input_eq = 0;
  std::size_t points = 0;
  std::size_t messages = 0;
  std::size_t outputs = 0;  ///< As the proof has them.
  std::size_t hashes = 0;   ///< Every level of a tree hash.
  std::size_t bytes = 0;
};

/// What a workspace takes by default, of a device with this much memory: a quarter, up to 4 GiB. Larger parts
/// would gain little, and this way all large devices cut the same parts and write the same files.
[[nodiscard]] constexpr std::uint64_t workspace_allowance(std::uint64_t memory_bytes) {
  return std::min(memory_bytes / 4, std::uint64_t{4} << 30);
}

/// The most instances, a power of two, whose part can be proved in this much memory; one if not even that.
[[nodiscard]] std::uint32_t instances_that_fit(const Circuit& circuit, std::uint64_t workspace_bytes);

}  // namespace proofmill::gkr
