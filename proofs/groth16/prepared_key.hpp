#pragma once

// The arrays of a Groth16 key in a prepared file.

#include "proofs/groth16/circuit.hpp"
#include "proofs/prepared_file.hpp"
#include "proofs/share.hpp"

namespace proofmill::groth16 {

struct AnyKey;

void write_prepared_key(const AnyKey& key, PreparedWriter& file);

/// Throws unless the file is intact and holds a key of this shape.
[[nodiscard]] AnyKey read_prepared_key(PreparedReader& file, const Shape& shape);

/// The same for one shard's slice of the whole key in the file, without holding the rest in memory.
[[nodiscard]] AnyKey read_prepared_slice(PreparedReader& file, const Shape& shape, Share share);

}  // namespace proofmill::groth16
