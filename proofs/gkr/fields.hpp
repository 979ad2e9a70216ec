#pragma once

// The operations on field elements that GKR's steps share, for every field.

#include <type_traits>

#include "proofs/gkr/field_traits.hpp"
#include "proofs/gkr/portability.hpp"

namespace proofmill::gkr {

/// An element of F, from one of F or of its base field.
template <class F, class Value>
PM_INLINE F lift(const Value& value) {
  if constexpr (std::is_same_v<F, Value>) {
    return value;
  } else {
    return F{} + value;
  }
}

/// The element that a file encodes with the bytes of `stored`.
template <class T>
PM_INLINE T from_stored(const T& stored) {
  return ElementTraits<T>::from_stored(stored);
}

template <class T>
PM_INLINE T to_stored(const T& element) {
  return ElementTraits<T>::to_stored(element);
}

template <class A, class B>
PM_CALLED_ON_CARD auto called_product(A a, B b) {
  return a * b;
}

/// a · b. On a card a long multiplication is a function call, which keeps kernels small. The rounds of degree
/// 2 take most of the time, so they use `*` and inline it.
template <class A, class B>
PM_INLINE auto times(const A& a, const B& b) {
  if constexpr (has_long_product<A>) {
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

/// A `Lanes` type lets a step load, compute and store a pack of `width` neighbouring elements at once. This
/// one has packs of one element, for a card's threads and for the portable CPU kernels.
struct OneLane {
  static constexpr std::uint32_t width = 1;

  template <class T>
  using Of = T;

  template <class Pointer>
  static PM_INLINE auto load(Pointer from) {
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
