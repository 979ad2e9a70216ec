#pragma once

// A part is the proof for a range of instances. It has, in this order:
//
//   - a PartHead;
//   - the instances' outputs, encoded as in a witness file and without those that must be zero, and then
//     zeros up to a multiple of four bytes;
//   - the prover's messages, from the last layer to the first;
//   - the opening of the commitment to the inputs, whose length varies.

#include "proofs/commitment/digest.hpp"
#include "proofs/gkr/circuit.hpp"

namespace proofmill::gkr {

/// What binds a part to its private inputs.
struct PartHead {
  commitment::Digest root{};  ///< Of the commitment.

  /// The tree hash of the instances as a witness file has them. With it, a verifier that has the witness need
  /// not compute the commitment again.
  Hash inputs_hash{};
  std::uint64_t private_values = 0;
};

[[nodiscard]] unsigned log_padded(std::uint64_t count);

/// log₂ of the count of instances, after padding it to a power of two with copies of the last instance.
[[nodiscard]] unsigned log_part_instances(const Circuit& circuit, std::uint64_t instances);

/// The most instances that one part can have. A power of two.
[[nodiscard]] std::uint32_t max_part_instances(const Circuit& circuit);

/// How many elements the prover sends for a layer.
[[nodiscard]] std::uint32_t message_count(const Layer& layer, unsigned log_instances);

struct PartSize {
  std::size_t output_bytes = 0;
  std::size_t message_bytes = 0;
  std::size_t max_opening_bytes = 0;

  [[nodiscard]] std::size_t messages_start() const { return sizeof(PartHead) + output_bytes; }
  [[nodiscard]] std::size_t opening_start() const { return messages_start() + message_bytes; }
  [[nodiscard]] std::size_t max_bytes() const { return opening_start() + max_opening_bytes; }
};

[[nodiscard]] PartSize part_size(const Circuit& circuit, std::uint64_t instances);

/// The transcript's first state. It binds the circuit, the public inputs and the head, and is the end of a
/// chain of hashes that is too long for the circuit to compute.
[[nodiscard]] Hash initial_transcript(const Circuit& circuit, std::uint64_t instances,
                                      const Hash& publics_hash, const PartHead& head);

}  // namespace proofmill::gkr
