#pragma once

#include <type_traits>

#include "math/curve/curves.hpp"
#include "math/field/m31.hpp"
#include "proofs/gkr/field_id.hpp"
#include "proofs/gkr/portability.hpp"

namespace proofmill::gkr {

/// Calls `visit.operator()<Base, F>()`, with the field of the inputs and the field of the challenges.
template <class Visitor>
decltype(auto) with_fields(FieldId field, const Visitor& visit) {
  switch (field) {
    case FieldId::m31: return visit.template operator()<M31, M31Cubic>();
    case FieldId::bn254: return visit.template operator()<Bn254Fr, Bn254Fr>();
    case FieldId::m31_cubic: return visit.template operator()<M31Cubic, M31Cubic>();
    default: return visit.template operator()<M31, M31>();
  }
}

#define PM_FOR_EACH_M31_PAIR(X) X(M31, M31Cubic) X(M31Cubic, M31Cubic) X(M31, M31)
#define PM_FOR_EACH_GKR_PAIR(X) PM_FOR_EACH_M31_PAIR(X) X(Bn254Fr, Bn254Fr)

/// An element of F, from one of F or of its base field.
template <class F, class Value>
PM_INLINE F lift(const Value& value) {
  if constexpr (std::is_same_v<F, Value>) {
    return value;
  } else {
    return {value, {}, {}};
  }
}

/// The element whose bytes in a file are those of `stored`. Only BN254's differ, by Montgomery's factor.
template <class T>
PM_INLINE T from_stored(const T& stored) {
  if constexpr (std::is_same_v<T, Bn254Fr>) {
    return T::from_plain(stored.raw);
  } else {
    return stored;
  }
}

template <class T>
PM_INLINE T to_stored(const T& element) {
  if constexpr (std::is_same_v<T, Bn254Fr>) {
    return {element.to_plain()};
  } else {
    return element;
  }
}

template <class A, class B>
PM_CALLED_ON_CARD auto called_product(A a, B b) {
  return a * b;
}

/// a · b, for the steps beside the rounds of degree 2. A card calls BN254's, of 200 instructions.
template <class A, class B>
PM_INLINE auto times(const A& a, const B& b) {
  if constexpr (std::is_same_v<A, Bn254Fr>) {
    return called_product(a, b);
  } else {
    return a * b;
  }
}

template <class T>
PM_INLINE T fifth_power(const T& x) {
  const T square = times(x, x);
  return times(times(square, square), x);
}

/// How a step reaches neighbouring elements at once. This one takes them singly, as a card's thread does.
struct OneLane {
  static constexpr std::uint32_t width = 1;

  template <class T>
  using Of = T;

  template <class T>
  static PM_INLINE T load(const T* from) {
    return *from;
  }
  template <class T>
  static PM_INLINE void store(T* to, const T& value) {
    *to = value;
  }
  template <class T>
  static PM_INLINE T splat(const T& value) {
    return value;
  }
};

template <class Lanes, class T>
using Pack = typename Lanes::template Of<T>;

}  // namespace proofmill::gkr
