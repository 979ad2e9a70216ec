#pragma once

// GF(2), as a subfield of GF(2^128).

#include "math/binary/gf128.hpp"

namespace proofmill::binary {

struct Gf2 {
  std::uint8_t value;

  static PM_INLINE Gf2 one() { return {1}; }

  [[nodiscard]] PM_INLINE bool is_zero() const { return value == 0; }
  [[nodiscard]] PM_INLINE bool is_canonical() const { return value <= 1; }

  PM_INLINE friend bool operator==(Gf2 a, Gf2 b) { return a.value == b.value; }
  PM_INLINE friend Gf2 operator+(Gf2 a, Gf2 b) { return {static_cast<std::uint8_t>(a.value ^ b.value)}; }
  PM_INLINE friend Gf2 operator-(Gf2 a, Gf2 b) { return a + b; }
  PM_INLINE friend Gf2 operator*(Gf2 a, Gf2 b) { return {static_cast<std::uint8_t>(a.value & b.value)}; }

  PM_INLINE friend Gf128 operator+(Gf128 a, Gf2 b) { return {a.low ^ b.value, a.high}; }
  PM_INLINE friend Gf128 operator*(Gf2 a, Gf128 b) { return b * a; }
  PM_INLINE friend Gf128 operator*(Gf128 a, Gf2 b) {
    const std::uint64_t mask = 0 - std::uint64_t{b.value};
    return {a.low & mask, a.high & mask};
  }
};

}  // namespace proofmill::binary
