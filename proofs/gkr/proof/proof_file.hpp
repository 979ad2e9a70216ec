#pragma once

// A proof file is a header, then parts that cover the instances in their order. Numbers are little-endian.
//
//   header   the 8 bytes PMILLGKR; the version, 2, and the FieldId, in 4 bytes each
//   a part   its count of instances and its size, in 8 bytes each; then its bytes, as part.hpp has them

#include "proofs/gkr/prover.hpp"

namespace proofmill::gkr {

inline constexpr std::size_t proof_header_bytes = 16;

struct PartView {
  std::uint64_t first_instance;
  std::uint64_t instances;
  std::span<const std::byte> bytes;
  std::span<const std::byte> outputs;  ///< Among those bytes, without any padding.
};

/// How many of the `left` instances go into the next part, at most `most`. A part is padded to a power of
/// two, so a remainder that would need much padding is split in two.
[[nodiscard]] std::uint64_t next_part_instances(std::uint64_t left, std::uint32_t most);

/// Makes a proof file, with at most `part_instances` in each part. Throws `rejected` if an instance does not
/// satisfy the circuit. That error counts instances from `first_instance`.
[[nodiscard]] Proved prove_instances(PartProver& prover, const Circuit& circuit, const Instances& instances,
                                     std::uint32_t part_instances, std::uint64_t first_instance = 0);

/// The most that the file which `prove_instances` makes can take.
[[nodiscard]] std::uint64_t max_file_bytes(const Circuit& circuit, std::uint64_t instances,
                                           std::uint32_t part_instances);

/// Appends the parts of `next`, a valid proof file for the instances that follow, to `file`, which may be
/// empty.
void append_proof(Bytes& file, std::span<const std::byte> next);

/// Whether release 0.1.0 wrote it. version_1.hpp checks such a file.
[[nodiscard]] bool is_version_1(std::span<const std::byte> file);

/// Splits a file of either version into its parts, checking only their sizes. Throws `rejected` with the
/// reason unless they cover exactly `instances`.
[[nodiscard]] std::vector<PartView> read_parts(const Circuit& circuit, std::uint64_t instances,
                                               std::span<const std::byte> file);

/// Why the file is not a valid proof for these instances, or nothing if it is. Any bytes are safe to pass.
[[nodiscard]] std::optional<std::string> find_proof_fault(const Circuit& circuit, const Instances& instances,
                                                          std::span<const std::byte> file);

}  // namespace proofmill::gkr
