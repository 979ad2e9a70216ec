#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "proofs/groth16/circuit.hpp"
#include "proofs/host_key.hpp"

namespace proofmill {

/// What is known of a circuit before its key is read.
struct CircuitFacts {
  std::string name;
  groth16::Shape shape{};       ///< Left empty for a layered circuit.
  std::uint64_t key_bytes = 0;  ///< About what the key takes in host memory, and to send.
  std::string fingerprint;  ///< Hex digits that name the key's content. Without them nothing goes to disk.
  KeyUse use = KeyUse::resident;
  std::uint64_t reading_bytes = 0;   ///< What `read_key` takes beside the key, until it returns.
  std::uint64_t expanded_bytes = 0;  ///< The points for which a test key holds logarithms.

  /// The key was in memory before the node started, and can be read only once.
  bool handed_over = false;

  /// A shard's key goes on one device only: this one, counted round those that the node has.
  std::optional<unsigned> device;
};

/// How far the reading of a key has come.
struct LoadProgress {
  std::string stage;  ///< "decoding the key".
  unsigned percent = 0;
};

/// Where a node gets a circuit's key. Safe to use from any thread.
class CircuitSource {
 public:
  virtual ~CircuitSource() = default;

  [[nodiscard]] virtual const CircuitFacts& facts() const = 0;

  /// Brings the key's file to this host, if it is elsewhere. It needs no memory to speak of.
  virtual void fetch(const std::stop_token& /*stop*/) const {}

  /// After `fetch`. It is called again if the key was evicted.
  [[nodiscard]] virtual std::shared_ptr<const HostKey> read_key() const = 0;

  /// While `read_key` runs, for a key that takes long enough to be watched.
  [[nodiscard]] virtual std::optional<LoadProgress> progress() const { return std::nullopt; }

  /// What its key makes an engine take of host memory.
  [[nodiscard]] virtual HostNeeds host_needs(const Engine& engine, std::uint64_t expanded_bytes) const {
    return engine.host_needs(facts().shape, expanded_bytes);
  }
};

/// Reads the key of a source that is known to give Groth16's.
[[nodiscard]] inline std::shared_ptr<const groth16::AnyKey> groth16_key_of(const CircuitSource& source) {
  const auto key = source.read_key();
  return {key, key->as_groth16()};
}

}  // namespace proofmill
