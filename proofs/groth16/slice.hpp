#pragma once

#include <memory>

#include "proofs/circuit_source.hpp"
#include "proofs/groth16/share.hpp"

namespace proofmill {
class WireSet;
}

namespace proofmill::groth16 {

[[nodiscard]] WireSet wires_of(Share share, std::uint32_t wires);

/// A shard's key: all of the matrices, and its share of the points.
[[nodiscard]] AnyKey slice_key(const AnyKey& whole, Share share);

[[nodiscard]] std::uint64_t count_points(const AnyKey& key);

/// A first guess at a slice's size. The matrices, of which each slice has all, are about a seventh of a key.
[[nodiscard]] std::uint64_t slice_bytes(std::uint64_t key_bytes, Share share);

/// The source of a shard's key. It stands in for the whole key's, of which it knows only the facts.
class SliceSource : public CircuitSource {
 public:
  SliceSource(const CircuitFacts& whole, Share share, unsigned device);

  [[nodiscard]] const CircuitFacts& facts() const override { return facts_; }
  [[nodiscard]] HostNeeds host_needs(const Engine& engine, std::uint64_t expanded_bytes) const override;

 protected:
  Share share_;
  CircuitFacts facts_;
};

/// For a source that can read only all of its key, which is then in memory while the slice is cut.
[[nodiscard]] std::shared_ptr<const CircuitSource> cut_from(std::shared_ptr<const CircuitSource> whole,
                                                            Share share, unsigned device);

}  // namespace proofmill::groth16
