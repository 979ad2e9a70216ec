#pragma once

// All that GKR knows of its fields beyond their arithmetic. A new field needs a FieldId, its FieldTraits,
// ElementTraits for its types, and its kernels instantiated (cpu/portable.cpp and gpu/CMakeLists.txt).

#include <stdexcept>

#include "math/field/m31_cubic.hpp"
#include "proofs/commitment/extension.hpp"
#include "proofs/gkr/field_id.hpp"

namespace proofmill::gkr {

using binary::Gf128;
using binary::Gf2;

/// Describes one type of field element:
///   Coordinate               the prime field in which its coordinates lie
///   modulus                  that field's prime
///   from_stored, to_stored   convert from and to an object with the bytes that a file has for the element
template <class T>
struct ElementTraits {
  using Coordinate = std::conditional_t<std::is_same_v<T, Gf2> || std::is_same_v<T, Gf128>, Gf2, M31>;
  static constexpr U256 modulus{std::is_same_v<Coordinate, Gf2> ? 2 : M31::modulus};

  static PM_INLINE T from_stored(const T& stored) { return stored; }
  static PM_INLINE T to_stored(const T& element) { return element; }
};

/// A file stores plain integers, and memory holds Montgomery forms.
template <>
struct ElementTraits<Bn254Fr> {
  using Coordinate = Bn254Fr;
  static constexpr U256 modulus = Bn254FrPrime::value;

  static PM_INLINE Bn254Fr from_stored(const Bn254Fr& stored) { return Bn254Fr::from_plain(stored.raw); }
  static PM_INLINE Bn254Fr to_stored(const Bn254Fr& element) { return {element.to_plain()}; }
};

/// Describes one field of challenges:
///   Base               the field of the inputs and the fixed coefficients
///   serves_users       false if it is only for a benchmark's layer, which has one instance and no commitment
///   has_powers         whether its circuits can have x⁵ gates
///   bits               no challenge is drawn with a chance above 2^-bits, given that zero is replaced by one
///   from_random_bits   a nearly uniform element from 256 random bits, lowest word first
template <class F>
struct ChallengeTraits;

template <>
struct ChallengeTraits<M31Quartic> : commitment::Extension<M31Quartic> {
  using Base = M31;
  static constexpr bool serves_users = true, has_powers = true;
  static constexpr unsigned bits = 122;
};

template <>
struct ChallengeTraits<Bn254Fr> : commitment::Extension<Bn254Fr> {
  using Base = Bn254Fr;
  static constexpr bool serves_users = true, has_powers = true;
  static constexpr unsigned bits = 252;
};

template <>
struct ChallengeTraits<Gf128> : commitment::Extension<Gf128> {
  using Base = Gf2;
  static constexpr bool serves_users = true, has_powers = false;
  static constexpr unsigned bits = 127;
};

template <>
struct ChallengeTraits<M31Cubic> {
  using Base = M31Cubic;
  static constexpr bool serves_users = false, has_powers = false;
  static constexpr unsigned bits = 91;

  static PM_INLINE M31Cubic from_random_bits(const U256& random) {
    return {M31::from_u64(random.limb[0]), M31::from_u64(random.limb[1]), M31::from_u64(random.limb[2])};
  }
};

template <>
struct ChallengeTraits<M31> {
  using Base = M31;
  static constexpr bool serves_users = false, has_powers = false;
  static constexpr unsigned bits = 29;

  static PM_INLINE M31 from_random_bits(const U256& random) { return M31::from_u64(random.limb[0]); }
};

template <class F>
using BaseOf = typename ChallengeTraits<F>::Base;

/// Whether the CPU's AVX2 and AVX-512 kernels exist for this type.
template <class T>
inline constexpr bool has_vector_kernels = std::is_same_v<T, M31> || std::is_same_v<T, M31Quartic>;

/// Whether a multiplication is so long that most kernels should call it instead of inlining it. BN254's has
/// about 200 instructions. This is also asked of the CPU's vector types.
template <class T>
inline constexpr bool has_long_product = false;
template <>
inline constexpr bool has_long_product<Bn254Fr> = true;

/// Calls `visit.operator()<Base, F>()`. Throughout GKR's code, the challenge field is called F. A number that
/// names no field throws.
template <class Visitor>
decltype(auto) with_fields(FieldId field, const Visitor& visit) {
  switch (field) {
    case FieldId::m31: return visit.template operator()<M31, M31Quartic>();
    case FieldId::table_bn254:
    case FieldId::bn254: return visit.template operator()<Bn254Fr, Bn254Fr>();
    case FieldId::gf2: return visit.template operator()<Gf2, Gf128>();
    case FieldId::table_cubic: return visit.template operator()<M31Cubic, M31Cubic>();
    case FieldId::table_m31: return visit.template operator()<M31, M31>();
  }
  throw std::invalid_argument("a FieldId names no field");
}

}  // namespace proofmill::gkr
