#pragma once

// A part is the proof for some of a circuit's instances. It holds their outputs, but for those that must be
// zero, as a witness file would; then the prover's messages, from the last layer to the first.

#include "proofs/gkr/circuit.hpp"

namespace proofmill::gkr {

/// Instances are padded to a power of two, with copies of the last.
[[nodiscard]] unsigned log_padded(std::uint64_t instances);

/// The most instances that one part can have. A power of two.
[[nodiscard]] std::uint32_t max_part_instances(const Circuit& circuit);

/// How many elements the prover sends for a layer.
[[nodiscard]] std::uint32_t message_count(const Layer& layer, unsigned log_instances);

struct PartSize {
  std::size_t output_bytes = 0;
  std::size_t message_bytes = 0;

  [[nodiscard]] std::size_t bytes() const { return output_bytes + message_bytes; }
};

[[nodiscard]] PartSize part_size(const Circuit& circuit, std::uint64_t instances);

/// The state that the transcript starts from, which binds the circuit and the shape of the inputs.
[[nodiscard]] Hash opening_state(const Circuit& circuit, std::uint64_t instances,
                                 std::uint32_t private_values);

}  // namespace proofmill::gkr
