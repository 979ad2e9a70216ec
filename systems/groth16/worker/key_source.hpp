#pragma once

#include <memory>
#include <optional>

#include "proofs/circuit_source.hpp"
#include "proofs/groth16/circuit.hpp"
#include "protocol/job_types.hpp"

namespace proofmill::groth16 {

/// What the sources of all Groth16 keys have in common, whatever the key's format: the prepared form, the
/// memory estimates and the slices for shards. It must be owned by a shared_ptr.
class KeySource : public CircuitSource, public std::enable_shared_from_this<KeySource> {
 public:
  /// It fills in the `facts` that follow from the shape. `expanded_bytes` estimates KeyBytes::expanded.
  KeySource(CircuitFacts facts, const Shape& shape, std::uint64_t expanded_bytes = 0);

  [[nodiscard]] const CircuitFacts& facts() const final { return facts_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }

  [[nodiscard]] std::shared_ptr<const HostKey> read_prepared(PreparedReader& file) const final;
  [[nodiscard]] std::shared_ptr<const HostKey> read_optimised(PreparedReader& file) const final;
  [[nodiscard]] bool supersedes(std::string_view fingerprint) const final;
  [[nodiscard]] HostNeeds host_needs(const Engine& engine, const HostKey* key) const final;

  /// The source of one shard's part of this key. By default it reads the whole key and cuts the slice from
  /// that.
  [[nodiscard]] virtual std::shared_ptr<const KeySource> slice(const ShardTask& task) const;

 protected:
  /// For the source of a slice of `whole`. Reading the slice takes `reading_bytes` beside the slice itself.
  KeySource(const KeySource& whole, const ShardTask& task, std::uint64_t reading_bytes);

 private:
  CircuitFacts facts_;
  Shape shape_;
  std::uint64_t expanded_bytes_;
  std::optional<Share> share_;  ///< Set for a slice.
};

}  // namespace proofmill::groth16
