#pragma once

// M31's cubic extension, which Expander uses. It has too few elements for a user's proof. It serves for
// comparing speeds, and for the random coefficients of proofs of version 1.

#include "math/field/m31.hpp"

namespace proofmill {

/// c0 + c1·x + c2·x², where x³ = 5.
struct M31Cubic {
  M31 c0, c1, c2;

  static PM_INLINE M31Cubic one() { return {M31::one(), {}, {}}; }
  static PM_INLINE M31Cubic from_u64(std::uint64_t x) { return {M31::from_u64(x), {}, {}}; }

  [[nodiscard]] PM_INLINE bool is_zero() const { return c0.is_zero() && c1.is_zero() && c2.is_zero(); }
  [[nodiscard]] PM_INLINE bool is_canonical() const {
    return c0.is_canonical() && c1.is_canonical() && c2.is_canonical();
  }

  PM_INLINE friend bool operator==(const M31Cubic& a, const M31Cubic& b) {
    return a.c0 == b.c0 && a.c1 == b.c1 && a.c2 == b.c2;
  }
  PM_INLINE friend M31Cubic operator+(const M31Cubic& a, const M31Cubic& b) {
    return {a.c0 + b.c0, a.c1 + b.c1, a.c2 + b.c2};
  }
  PM_INLINE friend M31Cubic operator-(const M31Cubic& a, const M31Cubic& b) {
    return {a.c0 - b.c0, a.c1 - b.c1, a.c2 - b.c2};
  }
  PM_INLINE friend M31Cubic operator-(const M31Cubic& a) { return M31Cubic{} - a; }
  PM_INLINE friend M31Cubic operator+(const M31Cubic& a, const M31& b) { return {a.c0 + b, a.c1, a.c2}; }
  PM_INLINE friend M31Cubic operator*(const M31Cubic& a, const M31& b) {
    return {a.c0 * b, a.c1 * b, a.c2 * b};
  }
  PM_INLINE friend M31Cubic operator*(const M31& a, const M31Cubic& b) { return b * a; }

  /// Nine multiplications and five reductions. Two of the reductions depend only on `b`. So in a loop, pass
  /// the factor that does not change as `b`, and the compiler hoists them.
  PM_INLINE friend M31Cubic operator*(const M31Cubic& a, const M31Cubic& b) {
    const M31 wrapped_1 = b.c1.times_five();
    const M31 wrapped_2 = b.c2.times_five();
    return {M31::dot(a.c0, b.c0, a.c1, wrapped_2, a.c2, wrapped_1),
            M31::dot(a.c0, b.c1, a.c1, b.c0, a.c2, wrapped_2), M31::dot(a.c0, b.c2, a.c1, b.c1, a.c2, b.c0)};
  }

  [[nodiscard]] PM_INLINE M31Cubic squared() const { return *this * *this; }

  /// The product of the two conjugates, divided by the norm. The inverse of zero is zero.
  [[nodiscard]] PM_INLINE M31Cubic inverse() const {
    const M31Cubic conjugates{c0 * c0 - (c1 * c2).times_five(), (c2 * c2).times_five() - c0 * c1,
                              c1 * c1 - c0 * c2};
    return conjugates * (*this * conjugates).c0.inverse();
  }
};

}  // namespace proofmill
