#pragma once

// The field of the Mersenne prime p = 2^31 − 1, where 2^31 ≡ 1 turns a reduction into a shift and an
// addition.

#include <cstdint>

#include "math/portability.hpp"

namespace proofmill {

/// An element of M31, whose value is always below p. `M31{}` is zero.
struct M31 {
  static constexpr std::uint32_t modulus = 0x7fffffff;

  std::uint32_t value;

  static PM_INLINE M31 one() { return {1}; }

  /// x mod p, as the sum of x's three digits in base 2^31. The two low digits are added and reduced first, so
  /// that no sum overflows.
  static PM_INLINE M31 from_u64(std::uint64_t x) {
    const std::uint32_t lower =
        (static_cast<std::uint32_t>(x) & modulus) + (static_cast<std::uint32_t>(x >> 31) & modulus);
    return reduce_once(reduce_once(lower).value + static_cast<std::uint32_t>(x >> 62));
  }

  [[nodiscard]] PM_INLINE bool is_zero() const { return value == 0; }

  /// Whether the value is below p. Check it for untrusted bytes: no other operation is defined on a larger
  /// value.
  [[nodiscard]] PM_INLINE bool is_canonical() const { return value < modulus; }

  PM_INLINE friend bool operator==(M31 a, M31 b) { return a.value == b.value; }
  PM_INLINE friend M31 operator+(M31 a, M31 b) { return reduce_once(a.value + b.value); }
  PM_INLINE friend M31 operator-(M31 a, M31 b) {
    const std::uint32_t difference = a.value - b.value;
    return least(difference, difference + modulus);
  }
  PM_INLINE friend M31 operator-(M31 a) { return M31{} - a; }
  PM_INLINE friend M31 operator*(M31 a, M31 b) { return reduce(wide(a, b)); }

  [[nodiscard]] PM_INLINE M31 squared() const { return *this * *this; }
  [[nodiscard]] PM_INLINE M31 times_five() const { return reduce(std::uint64_t{value} * 5); }

  /// a·b + c·d + …, with one reduction. Four products fit 64 bits.
  static PM_INLINE M31 dot(M31 a, M31 b, M31 c, M31 d, M31 e = {}, M31 f = {}, M31 g = {}, M31 h = {}) {
    return from_u64(wide(a, b) + wide(c, d) + wide(e, f) + wide(g, h));
  }

  /// x^(p − 2), so the inverse of zero is zero. In binary the exponent is 29 ones, a zero and a one.
  [[nodiscard]] PM_INLINE M31 inverse() const {
    const M31 ones_2 = shifted(1) * *this;
    const M31 ones_4 = ones_2.shifted(2) * ones_2;
    const M31 ones_8 = ones_4.shifted(4) * ones_4;
    const M31 ones_28 = ((ones_8.shifted(8) * ones_8).shifted(8) * ones_8).shifted(4) * ones_4;
    return (ones_28.shifted(1) * *this).shifted(2) * *this;
  }

 private:
  static PM_INLINE std::uint64_t wide(M31 a, M31 b) { return std::uint64_t{a.value} * b.value; }
  static PM_INLINE M31 least(std::uint32_t a, std::uint32_t b) { return {a < b ? a : b}; }
  static PM_INLINE M31 reduce_once(std::uint32_t x) { return least(x, x - modulus); }

  /// x mod p, for x ≤ (p − 1)².
  static PM_INLINE M31 reduce(std::uint64_t x) {
    return reduce_once((static_cast<std::uint32_t>(x) & modulus) + static_cast<std::uint32_t>(x >> 31));
  }

  /// x^(2^squarings).
  [[nodiscard]] PM_INLINE M31 shifted(unsigned squarings) const {
    M31 result = *this;
    for (unsigned i = 0; i < squarings; ++i) result = result.squared();
    return result;
  }
};

}  // namespace proofmill
