#pragma once

// GF(2^128), modulo x^128 + x^7 + x^2 + x + 1. Bit v of an element is the coefficient of x^v.

#include <cstdint>

#include "math/portability.hpp"

namespace proofmill::binary {

struct alignas(16) Gf128 {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  [[nodiscard]] static PM_INLINE constexpr Gf128 one() { return {1, 0}; }

  /// x^power, for a power below 128.
  [[nodiscard]] static PM_INLINE constexpr Gf128 monomial(unsigned power) {
    return power < 64 ? Gf128{std::uint64_t{1} << power, 0} : Gf128{0, std::uint64_t{1} << (power - 64)};
  }

  [[nodiscard]] PM_INLINE constexpr bool is_zero() const { return (low | high) == 0; }

  /// Any 16 bytes are an element.
  [[nodiscard]] static PM_INLINE constexpr bool is_canonical() { return true; }

  [[nodiscard]] PM_INLINE constexpr bool bit(unsigned index) const {
    return (((index < 64 ? low : high) >> (index % 64)) & 1U) != 0;
  }

  [[nodiscard]] PM_INLINE constexpr Gf128 times_x() const {
    return {(low << 1U) ^ ((high >> 63U) * 0x87), (high << 1U) | (low >> 63U)};
  }

  /// Zero gives zero.
  [[nodiscard]] Gf128 inverse() const;

  friend PM_INLINE constexpr Gf128 operator+(Gf128 a, Gf128 b) { return {a.low ^ b.low, a.high ^ b.high}; }
  friend PM_INLINE constexpr Gf128 operator-(Gf128 a, Gf128 b) { return a + b; }
  PM_INLINE constexpr Gf128& operator+=(Gf128 other) { return *this = *this + other; }
  friend PM_INLINE constexpr bool operator==(Gf128 a, Gf128 b) { return a.low == b.low && a.high == b.high; }
};

/// By a carry-less multiply where the processor has one.
[[nodiscard]] Gf128 host_product(Gf128 a, Gf128 b);

}  // namespace proofmill::binary

#ifdef __CUDA_ARCH__
#include "math/binary/gf128_device.cuh"
#endif

namespace proofmill::binary {

[[nodiscard]] PM_INLINE Gf128 operator*(Gf128 a, Gf128 b) {
#ifdef __CUDA_ARCH__
  return device::multiply(a, b);
#else
  return host_product(a, b);
#endif
}

inline Gf128& operator*=(Gf128& a, Gf128 b) { return a = a * b; }

[[nodiscard]] Gf128 power(Gf128 base, std::uint64_t exponent);

/// The image of a byte of the AES field, GF(2^8) modulo x^8 + x^4 + x^3 + x + 1, in this field.
[[nodiscard]] Gf128 embed_byte(std::uint8_t byte);

}  // namespace proofmill::binary
