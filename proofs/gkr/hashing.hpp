#pragma once

// SHA-256 on the host, by OpenSSL. The card has its own, in gpu/gkr/sha256.cuh.

#include <cstddef>
#include <cstdint>
#include <span>

namespace proofmill::gkr {

/// A hash's 32 bytes, in their usual order.
struct Hash {
  std::uint32_t word[8];

  bool operator==(const Hash&) const = default;
};

/// `tree_hash` pads its data with zeros to a multiple of four bytes, cuts it into chunks of this size and
/// hashes each one. It repeats that on the list of hashes until one hash is left. The tree's shape depends
/// only on the data's length, which the transcript has already absorbed.
inline constexpr std::size_t hash_chunk_bytes = 1024;

[[nodiscard]] constexpr std::size_t hash_chunks(std::size_t bytes) {
  return bytes == 0 ? 1 : (bytes + hash_chunk_bytes - 1) / hash_chunk_bytes;
}

[[nodiscard]] Hash sha256(std::span<const std::byte> bytes);
[[nodiscard]] Hash tree_hash(std::span<const std::byte> bytes);

/// The operations that a step does differently on the CPU and on a card. CardPlatform is the card's version.
struct HostPlatform {
  static Hash sha256(const std::uint32_t* words, std::uint32_t count) {
    return gkr::sha256(std::as_bytes(std::span(words, count)));
  }

  /// Atomically sets `target` to the smaller of itself and `value`.
  static void atomic_min(std::uint32_t& target, std::uint32_t value);
};

}  // namespace proofmill::gkr
