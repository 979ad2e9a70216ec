#pragma once

// SHA-256 on the host, by OpenSSL. The card has its own, in gpu/gkr/sha256.cuh.

#include <cstddef>
#include <cstdint>
#include <span>

namespace proofmill::gkr {

/// A hash's 32 bytes, in their usual order.
struct Hash {
  std::uint32_t word[8];
};

/// A tree hash cuts its data into chunks of this size and hashes each, then treats the list of hashes alike,
/// until one is left. The tree's shape follows from the data's length, which the transcript binds.
inline constexpr std::size_t hash_chunk_bytes = 1024;

[[nodiscard]] constexpr std::size_t hash_chunks(std::size_t bytes) {
  return bytes == 0 ? 1 : (bytes + hash_chunk_bytes - 1) / hash_chunk_bytes;
}

[[nodiscard]] Hash sha256(std::span<const std::byte> bytes);
[[nodiscard]] Hash tree_hash(std::span<const std::byte> bytes);

/// What a step needs of the processor that it runs on.
struct HostPlatform {
  static Hash sha256(const std::uint32_t* words, std::uint32_t count) {
    return gkr::sha256(std::as_bytes(std::span(words, count)));
  }

  /// Atomically makes `target` no more than `value`.
  static void lower(std::uint32_t& target, std::uint32_t value);
};

}  // namespace proofmill::gkr
