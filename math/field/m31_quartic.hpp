#pragma once

// M31's extensions of degree 2 and 4: M31[i] with i² = −1, and M31[i][u] with u² = 2 + i.

#include "math/field/m31.hpp"

namespace proofmill {

/// real + imaginary·i. Unlike M31, this field has large subgroups whose orders are powers of two.
struct alignas(8) M31Complex {
  M31 real, imaginary;

  static PM_INLINE M31Complex one() { return {M31::one(), {}}; }

  /// An element of order 2^log_order, for an order up to 2^31. Each is the square of the next.
  static M31Complex root_of_unity(unsigned log_order) {
    M31Complex root{{2}, {1268011823}};
    for (unsigned order = 31; order > log_order; --order) root = root * root;
    return root;
  }

  PM_INLINE friend bool operator==(M31Complex a, M31Complex b) {
    return a.real == b.real && a.imaginary == b.imaginary;
  }
  PM_INLINE friend M31Complex operator*(M31Complex a, M31Complex b) {
    return {M31::dot(a.real, b.real, a.imaginary, -b.imaginary),
            M31::dot(a.real, b.imaginary, a.imaginary, b.real)};
  }
};

/// (c0 + c1·i) + (c2 + c3·i)·u. `T` is M31, or a vector of them.
template <class T>
struct alignas(sizeof(T) < 16 ? 16 : alignof(T)) Quartic {
  T c0, c1, c2, c3;

  static PM_INLINE Quartic one() { return {T::one(), {}, {}, {}}; }

  [[nodiscard]] PM_INLINE bool is_zero() const { return *this == Quartic{}; }
  [[nodiscard]] PM_INLINE bool is_canonical() const {
    return c0.is_canonical() && c1.is_canonical() && c2.is_canonical() && c3.is_canonical();
  }

  PM_INLINE friend bool operator==(const Quartic& a, const Quartic& b) {
    return a.c0 == b.c0 && a.c1 == b.c1 && a.c2 == b.c2 && a.c3 == b.c3;
  }
  PM_INLINE friend Quartic operator+(const Quartic& a, const Quartic& b) {
    return {a.c0 + b.c0, a.c1 + b.c1, a.c2 + b.c2, a.c3 + b.c3};
  }
  PM_INLINE friend Quartic operator-(const Quartic& a, const Quartic& b) {
    return {a.c0 - b.c0, a.c1 - b.c1, a.c2 - b.c2, a.c3 - b.c3};
  }
  PM_INLINE friend Quartic operator+(const Quartic& a, const T& b) { return {a.c0 + b, a.c1, a.c2, a.c3}; }
  PM_INLINE friend Quartic operator*(const Quartic& a, const T& b) {
    return {a.c0 * b, a.c1 * b, a.c2 * b, a.c3 * b};
  }
  PM_INLINE friend Quartic operator*(const T& a, const Quartic& b) { return b * a; }

  /// Sixteen multiplications and four reductions. In a loop, pass the factor that does not change as `b`, and
  /// the compiler hoists the work that depends on it alone.
  PM_INLINE friend Quartic operator*(const Quartic& a, const Quartic& b) {
    const T wrapped_2 = b.c2 + b.c2 - b.c3;
    const T wrapped_3 = b.c3 + b.c3 + b.c2;
    const T minus_1 = T{} - b.c1;
    return {T::dot(a.c0, b.c0, a.c1, minus_1, a.c2, wrapped_2, a.c3, T{} - wrapped_3),
            T::dot(a.c0, b.c1, a.c1, b.c0, a.c2, wrapped_3, a.c3, wrapped_2),
            T::dot(a.c0, b.c2, a.c1, T{} - b.c3, a.c2, b.c0, a.c3, minus_1),
            T::dot(a.c0, b.c3, a.c1, b.c2, a.c2, b.c1, a.c3, b.c0)};
  }

  /// The product of the three conjugates, divided by the norm. The inverse of zero is zero.
  [[nodiscard]] Quartic inverse() const {
    const Quartic over_complex{c0, c1, -c2, -c3};
    const Quartic complex_norm = *this * over_complex;
    const Quartic conjugates = over_complex * Quartic{complex_norm.c0, -complex_norm.c1, {}, {}};
    return conjugates * (*this * conjugates).c0.inverse();
  }
};

using M31Quartic = Quartic<M31>;

PM_INLINE M31Quartic operator*(const M31Quartic& a, M31Complex b) {
  const M31Complex low = M31Complex{a.c0, a.c1} * b;
  const M31Complex high = M31Complex{a.c2, a.c3} * b;
  return {low.real, low.imaginary, high.real, high.imaginary};
}

}  // namespace proofmill
