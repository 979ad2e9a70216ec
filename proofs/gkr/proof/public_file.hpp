#pragma once

// A public file holds the instances' public inputs alone. Numbers are little-endian.
//
//   header   the 8 bytes PMILLPUB; the version, 1, and the FieldId, in 4 bytes each; the count of instances,
//            and of public values in each, in 8 bytes each
//   values   each instance's, encoded as in a witness file

#include <string>

#include "proofs/gkr/circuit.hpp"

namespace proofmill::gkr {

[[nodiscard]] bool is_public_file(std::span<const std::byte> bytes);

[[nodiscard]] std::uint64_t public_file_bytes(const Circuit& circuit, std::uint64_t instances);

[[nodiscard]] Bytes make_public_file(const Circuit& circuit, const Instances& instances);

/// The result points into `bytes`. Throws unless the file fits the circuit, and every value is below the
/// modulus.
[[nodiscard]] Instances read_public_file(std::span<const std::byte> bytes, const std::string& name,
                                         const Circuit& circuit);

}  // namespace proofmill::gkr
