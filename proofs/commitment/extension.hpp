#pragma once

// Each field of the commitment, as a vector space over the field of the values that are packed into it.

#include "math/binary/gf2.hpp"
#include "math/curve/curves.hpp"
#include "math/field/m31_quartic.hpp"

namespace proofmill::commitment {

/// An element is Σ coordinate(element, v) · basis(v), for v below 2^log_degree, and its bytes in memory are
/// those coordinates in order. `from_random_bits` gives a nearly uniform element.
template <class Field>
struct Extension;

template <>
struct Extension<binary::Gf128> {
  static constexpr unsigned log_degree = 7;

  static PM_INLINE binary::Gf2 coordinate(binary::Gf128 element, unsigned v) {
    return {static_cast<std::uint8_t>(element.bit(v))};
  }
  static PM_INLINE binary::Gf128 basis(unsigned v) { return binary::Gf128::monomial(v); }
  static PM_INLINE binary::Gf128 from_random_bits(const U256& bits) { return {bits.limb[0], bits.limb[1]}; }
};

template <>
struct Extension<M31Quartic> {
  static constexpr unsigned log_degree = 2;

  static PM_INLINE M31 coordinate(const M31Quartic& element, unsigned v) {
    if (v < 2) return v == 0 ? element.c0 : element.c1;
    return v == 2 ? element.c2 : element.c3;
  }
  static PM_INLINE M31Quartic basis(unsigned v) {
    return {{v == 0 ? 1U : 0U}, {v == 1 ? 1U : 0U}, {v == 2 ? 1U : 0U}, {v == 3 ? 1U : 0U}};
  }
  static PM_INLINE M31Quartic from_random_bits(const U256& bits) {
    return {M31::from_u64(bits.limb[0]), M31::from_u64(bits.limb[1]), M31::from_u64(bits.limb[2]),
            M31::from_u64(bits.limb[3])};
  }
};

template <>
struct Extension<Bn254Fr> {
  static constexpr unsigned log_degree = 0;

  static PM_INLINE Bn254Fr coordinate(const Bn254Fr& element, unsigned /*v*/) { return element; }
  static PM_INLINE Bn254Fr basis(unsigned /*v*/) { return Bn254Fr::one(); }

  /// Takes 253 bits, which are always below the modulus.
  static PM_INLINE Bn254Fr from_random_bits(const U256& bits) {
    return {{{bits.limb[0], bits.limb[1], bits.limb[2], bits.limb[3] >> 3}}};
  }
};

template <class Field>
inline constexpr unsigned extension_degree = 1U << Extension<Field>::log_degree;

/// The map that is linear over the smaller field, and takes basis(v) to images[v].
template <class Field>
PM_INLINE Field map_coordinates(const Field* images, const Field& element) {
  Field sum{};
  for (unsigned v = 0; v < extension_degree<Field>; ++v)
    sum = sum + images[v] * Extension<Field>::coordinate(element, v);
  return sum;
}

}  // namespace proofmill::commitment
