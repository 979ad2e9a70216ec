#pragma once

// Schoolbook arithmetic on GMP's integers, which shares nothing with math/.

#include <gmpxx.h>

#include <optional>
#include <utility>

#include "math/curve/curves.hpp"

namespace proofmill::test {

template <std::size_t N>
mpz_class to_mpz(const BigInt<N>& value) {
  mpz_class big;
  mpz_import(big.get_mpz_t(), N, -1, sizeof(std::uint64_t), 0, 0, value.limb);
  return big;
}

inline mpz_class modulo(const mpz_class& value, const mpz_class& prime) {
  return (value % prime + prime) % prime;
}

/// Zero for zero.
inline mpz_class inverse(const mpz_class& value, const mpz_class& prime) {
  mpz_class result;
  return mpz_invert(result.get_mpz_t(), value.get_mpz_t(), prime.get_mpz_t()) != 0 ? result : 0;
}

/// real + imaginary · √−1. An element of the base field has no imaginary part.
struct Complex {
  mpz_class real, imaginary, prime;

  template <class Prime>
  static Complex of(const Fp<Prime>& x) {
    return {to_mpz(x.to_plain()), 0, to_mpz(Prime::value)};
  }

  template <class Base>
  static Complex of(const Fp2<Base>& x) {
    return {to_mpz(x.c0.to_plain()), to_mpz(x.c1.to_plain()), to_mpz(Base::Mod::value)};
  }

  [[nodiscard]] Complex make(const mpz_class& a, const mpz_class& b) const {
    return {modulo(a, prime), modulo(b, prime), prime};
  }
  bool operator==(const Complex& z) const { return real == z.real && imaginary == z.imaginary; }
  Complex operator+(const Complex& z) const { return make(real + z.real, imaginary + z.imaginary); }
  Complex operator-(const Complex& z) const { return make(real - z.real, imaginary - z.imaginary); }
  Complex operator*(const Complex& z) const {
    return make(real * z.real - imaginary * z.imaginary, real * z.imaginary + imaginary * z.real);
  }
  Complex operator/(const Complex& z) const {
    const mpz_class scale = inverse(z.real * z.real + z.imaginary * z.imaginary, prime);
    return *this * make(z.real * scale, -z.imaginary * scale);
  }
};

/// Nothing is infinity.
using ReferencePoint = std::optional<std::pair<Complex, Complex>>;

template <class Group>
ReferencePoint reference(const Affine<Group>& point) {
  if (point.is_infinity()) return std::nullopt;
  return std::pair(Complex::of(point.x), Complex::of(point.y));
}

inline ReferencePoint add(const ReferencePoint& p, const ReferencePoint& q) {
  if (!p || !q) return p ? p : q;
  const auto& [x1, y1] = *p;
  const auto& [x2, y2] = *q;
  if (x1 == x2 && !(y1 == y2)) return std::nullopt;
  const Complex slope = x1 == x2 ? (x1 + x1 + x1) * x1 / (y1 + y1) : (y2 - y1) / (x2 - x1);
  const Complex x = slope * slope - x1 - x2;
  return std::pair(x, slope * (x1 - x) - y1);
}

inline ReferencePoint times(ReferencePoint point, mpz_class scalar) {
  ReferencePoint sum;
  for (; scalar > 0; scalar /= 2, point = add(point, point)) {
    if (scalar % 2 == 1) sum = add(sum, point);
  }
  return sum;
}

}  // namespace proofmill::test
