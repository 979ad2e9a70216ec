#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "proofs/host_key.hpp"

namespace proofmill {

class KeyOptimiser;
class PreparedReader;

/// What a node knows of a circuit before it has read the key.
struct CircuitFacts {
  std::string name;
  std::uint64_t key_bytes = 0;      ///< An estimate of the key's size in host memory.
  std::uint64_t reading_bytes = 0;  ///< The memory that `read_key` uses in addition to the key.

  /// Hex digits that identify the key's content. A key with a fingerprint is cached on disk in its prepared
  /// form (proofs/prepared_file.hpp). Leave it empty if the system has no such form.
  std::string fingerprint;

  std::uint64_t work = 0;            ///< An estimate of one proof's work, in the scheduler's units.
  std::uint64_t witness_bytes = 0;   ///< The largest witness that the circuit can have; 0 if unknown.
  std::uint32_t public_signals = 0;  ///< How many values of a PackedWitness are returned with its proof.
  KeyUse use = KeyUse::resident;

  /// The key was in memory before the node started, so the node's budget does not count it. `read_key` gives
  /// it away and can be called only once, so the node never evicts it.
  bool handed_over = false;

  /// Set for a shard's slice of a key, which is loaded on one device only: this index, modulo the number of
  /// the node's devices. Other keys are loaded on all devices.
  std::optional<unsigned> device;

  /// Set for a slice that is read from the whole key's optimised form, if the node has that on its disk.
  std::string whole_fingerprint;
};

/// How far the reading of a key has come.
struct LoadProgress {
  std::string stage;  ///< For example "decoding the key".
  unsigned percent = 0;
};

/// Where a node gets a circuit's key. Safe to use from any thread.
class CircuitSource {
 public:
  virtual ~CircuitSource() = default;

  [[nodiscard]] virtual const CircuitFacts& facts() const = 0;

  /// Downloads the key's file, if this host does not have it. It must use little memory, since the node
  /// reserves none for it.
  virtual void fetch(const std::stop_token& /*stop*/) const {}

  /// Reads the key into memory, after `fetch`. Both are called again if the key is needed after an eviction.
  [[nodiscard]] virtual std::shared_ptr<const HostKey> read_key() const = 0;

  /// Reads what HostKey::write_prepared wrote, in place of `fetch` and `read_key`. Throws if it is damaged.
  [[nodiscard]] virtual std::shared_ptr<const HostKey> read_prepared(PreparedReader& /*file*/) const {
    throw environment_error("this kind of key has no prepared form");
  }

  /// What makes the key's optimised form, or null if it has none. It lives as long as this source.
  [[nodiscard]] virtual const KeyOptimiser* optimiser() const { return nullptr; }

  /// Reads the file of that form, or the whole key's if this is a slice. Throws if it is damaged.
  [[nodiscard]] virtual std::shared_ptr<const HostKey> read_optimised(PreparedReader& /*file*/) const {
    throw environment_error("this kind of key has no optimised form");
  }

  /// Whether this key makes the prepared file with that fingerprint obsolete, so that it is deleted.
  [[nodiscard]] virtual bool supersedes(std::string_view /*fingerprint*/) const { return false; }

  /// The progress of a `read_key` that is running, for keys that take long to read.
  [[nodiscard]] virtual std::optional<LoadProgress> progress() const { return std::nullopt; }

  /// The host memory that `engine` will use for this key. `key` is null before the key has been read, and the
  /// answer may then be an estimate.
  [[nodiscard]] virtual HostNeeds host_needs(const Engine& /*engine*/, const HostKey* /*key*/) const {
    return {};
  }
};

}  // namespace proofmill
