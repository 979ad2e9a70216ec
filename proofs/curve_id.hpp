#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "math/curve/curves.hpp"

namespace proofmill {

/// A curve chosen at run time.
enum class CurveId : std::uint8_t { bn254, bls12_381 };

template <class Curve>
inline constexpr CurveId curve_id = std::is_same_v<Curve, Bn254> ? CurveId::bn254 : CurveId::bls12_381;

/// Calls `body(Bn254{})` or `body(Bls12{})`.
template <class Body>
decltype(auto) with_curve(CurveId curve, const Body& body) {
  if (curve == CurveId::bn254) return body(Bn254{});
  return body(Bls12{});
}

inline std::string_view curve_name(CurveId curve) {
  return with_curve(curve, []<class Curve>(Curve) { return Curve::name; });
}

/// The order r of the curve's groups.
inline U256 scalar_prime(CurveId curve) {
  return with_curve(curve, []<class Curve>(Curve) { return Curve::Fr::Mod::value; });
}

}  // namespace proofmill
