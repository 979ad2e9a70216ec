#pragma once

// GKR on a farm. A partition is a range of a request's instances, and its proof is a proof file of its own:
// one part as a rule, and more from a node with less memory than the coordinator counted on.

#include <algorithm>

#include "proofs/gkr/prover.hpp"

namespace proofmill::gkr {

/// What a node must know of a circuit before it has read it.
struct CircuitNeeds {
  std::uint64_t circuit_bytes = 0;
  std::uint64_t wiring_bytes = 0;
  std::uint64_t reading_bytes = 0;
  std::uint64_t least_workspace_bytes = 0;
  std::uint64_t most_workspace_bytes = 0;

  [[nodiscard]] static CircuitNeeds of(const Circuit& circuit);
};

/// It stands before a partition's values, for the prover and the verifier alike.
struct PartitionHeader {
  std::uint64_t first_instance = 0;
  std::uint64_t instances = 0;
  std::uint64_t private_values = 0;

  /// The partition's share of the limit on a job's output. Each further part adds an opening to its proof.
  std::uint64_t max_proof_bytes = 0;
};

/// Throws if the header and the values do not agree.
[[nodiscard]] Instances instances_of(const Circuit& circuit, const PartitionHeader& header,
                                     std::span<const std::byte> values);

/// The same, for a header that the values follow.
[[nodiscard]] Instances read_partition(const Circuit& circuit, std::span<const std::byte> partition);

/// Takes a partition as its RawWitness.
[[nodiscard]] std::unique_ptr<Prover> make_partition_prover(std::unique_ptr<PartProver> prover,
                                                            std::shared_ptr<const Circuit> circuit,
                                                            std::uint32_t part_instances);

/// One of the structs above, from the front of `bytes`. Throws if they are too few.
template <class T>
[[nodiscard]] T read_struct(std::span<const std::byte> bytes) {
  T value;
  if (bytes.size() < sizeof(T)) throw bad_input("the description of a layered circuit's work is cut short");
  std::ranges::copy(bytes.first(sizeof(T)), reinterpret_cast<std::byte*>(&value));
  return value;
}

}  // namespace proofmill::gkr
