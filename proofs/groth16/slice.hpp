#pragma once

#include <cstdint>

#include "proofs/share.hpp"

namespace proofmill {
class WireSet;
}

namespace proofmill::groth16 {

struct AnyKey;

/// The wires whose points belong to this share.
[[nodiscard]] WireSet wires_of(Share share, std::uint32_t wires);

/// Those of them that are in `among`.
[[nodiscard]] WireSet wires_of(Share share, std::uint32_t wires, const WireSet& among);

/// A shard's key: all of the matrices, and its share of the points.
[[nodiscard]] AnyKey slice_key(const AnyKey& whole, Share share);

[[nodiscard]] std::uint64_t count_points(const AnyKey& key);

/// `count` times the share's fraction, rounded down.
[[nodiscard]] std::uint64_t share_of(std::uint64_t count, Share share);

/// Estimates a slice's size. Every slice has all of the matrices, which are about a seventh of a key.
[[nodiscard]] std::uint64_t slice_bytes(std::uint64_t key_bytes, Share share);

}  // namespace proofmill::groth16
