#pragma once

// GF(2)-linear maps from bits to 128 bits, by lookups of a byte at a time in shared memory.

#include "gpu/commitment/binary_sums.cuh"

namespace proofmill::commitment::card {
namespace {

/// Sixteen tables of 256 entries, which fill `large_shared_bytes`. Four tables make a group, which maps the
/// four bytes of a word.
///
/// Shared memory serves 16-byte loads to eight lanes at a time. The sixteen entries for one value of a byte
/// lie side by side, so eight neighbouring tables are in different banks, and eight neighbouring lanes each
/// start with another of them. No lookup then conflicts, whatever the data.
class ByteTables {
 public:
  /// `image(table, bit)` is what that bit of the table's byte adds. The whole block must call it.
  template <class Image>
  static __device__ __forceinline__ ByteTables build(const Image& image) {
    const unsigned table = threadIdx.x % 16;
    const unsigned upper_bits = threadIdx.x / 16;
    Gf128 entry{};
    Gf128 lower_images[4];
    PM_UNROLL
    for (unsigned bit = 0; bit < 4; ++bit) {
      lower_images[bit] = image(table, bit);
      if ((upper_bits >> bit & 1) != 0) entry += image(table, bit + 4);
    }
    __syncthreads();
    PM_UNROLL
    for (unsigned step = 0; step < 16; ++step) {
      // In Gray's order each entry differs from the one before it in one bit.
      PM_UNROLL
      for (unsigned bit = 0; bit < 4; ++bit) {
        if (step % (2U << bit) == 1U << bit) entry += lower_images[bit];
      }
      shared_memory<Gf128>()[(upper_bits * 16 + (step ^ step / 2)) * 16 + table] = entry;
    }
    __syncthreads();
    return {};
  }

  /// The map that takes bit i to `images[i]`, for i < 128.
  static __device__ __forceinline__ ByteTables of(const Gf128* images) {
    return build([&](unsigned table, unsigned bit) { return images[8 * table + bit]; });
  }

  /// Whether this lane has groups 0 and 1 exchanged, and groups 2 and 3.
  static __device__ __forceinline__ bool exchanged() { return (threadIdx.x & 4) != 0; }

  /// Adds the word's image under a group, or under its neighbour if this lane has them exchanged.
  [[nodiscard]] __device__ __forceinline__ Gf128 add_word(Gf128 sum, std::uint32_t word,
                                                          unsigned group) const {
    PM_UNROLL
    for (unsigned step = 0; step < 4; ++step) {
      const unsigned table = (group % 2 * 4 + step) ^ threadIdx.x % 8;
      // One instruction makes 256 · byte + 16 · table.
      const unsigned offset = __byte_perm(word, 16 * table, 0x5504 | (table % 4) << 4);
      sum += *reinterpret_cast<const Gf128*>(entries_ + group / 2 * 128 + offset);
    }
    return sum;
  }

  /// Adds the image of 64 bits under the lower eight tables, or the upper.
  [[nodiscard]] __device__ __forceinline__ Gf128 add_half(Gf128 sum, std::uint64_t bits,
                                                          unsigned half) const {
    const auto low = static_cast<std::uint32_t>(bits);
    const auto high = static_cast<std::uint32_t>(bits >> 32);
    return add_word(add_word(sum, exchanged() ? high : low, 2 * half), exchanged() ? low : high,
                    2 * half + 1);
  }

  [[nodiscard]] __device__ __forceinline__ Gf128 map(Gf128 bits) const {
    return add_half(add_half({}, bits.low, 0), bits.high, 1);
  }

 private:
  const std::byte* entries_ = shared_memory<std::byte>();
};

}  // namespace
}  // namespace proofmill::commitment::card
