#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <stop_token>

#include "proofs/circuit_source.hpp"

namespace proofmill {

/// A folder of keys in prepared form, within a limit and the disk's room. Whatever goes wrong with it only
/// costs the time that it would have saved, so nothing here throws. A later release's file is neither read
/// nor replaced, and goes only to make room. Safe to share between threads.
class PreparedStore {
 public:
  /// With no folder, or no room, it keeps nothing.
  PreparedStore(std::filesystem::path folder, std::uint64_t limit_bytes);

  /// Whether such a key may be kept: it needs a fingerprint.
  [[nodiscard]] bool takes(const CircuitFacts& facts) const;

  [[nodiscard]] bool contains(const CircuitFacts& facts) const;

  /// Null if it is missing, or is damaged, in which case it is dropped.
  [[nodiscard]] std::shared_ptr<const HostKey> read(const CircuitFacts& facts) const;

  /// Drops the keys that were read longest ago to make room. It gives up if a job needs that room.
  void write(const CircuitFacts& facts, const groth16::AnyKey& key, const std::stop_token& stop);

 private:
  [[nodiscard]] std::filesystem::path path_of(const CircuitFacts& facts) const;
  void shrink_to(std::uint64_t bytes) const;

  std::filesystem::path folder_;
  std::uint64_t limit_bytes_;
  std::shared_ptr<const void> cache_;  ///< Its place in CacheSpace.
  std::mutex writing_;
};

}  // namespace proofmill
