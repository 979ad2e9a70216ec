#pragma once

#include "math/curve/curves.hpp"

namespace proofmill::test {

/// A candidate for √x, which is right if x has a root. Both base primes are 3 mod 4.
template <class Prime>
Fp<Prime> root_candidate(const Fp<Prime>& x) {
  auto exponent = Fp<Prime>::Mod::half;
  exponent.divide(2);
  return power(x, exponent) * x;
}

template <class Base>
Fp2<Base> root_candidate(const Fp2<Base>& x) {
  const Base real =
      root_candidate((x.c0 + root_candidate(x.c0.squared() + x.c1.squared())) * Base::from_u64(2).inverse());
  return {real, x.c1 * real.doubled().inverse()};
}

/// A point of the whole curve, which is almost never in the subgroup if there is a cofactor.
template <class Group>
Affine<Group> point_of_curve(typename Group::Field& x) {
  for (;;) {
    x = x + Group::Field::one();
    const Affine<Group> point{x, root_candidate(x.squared() * x + Group::b())};
    if (point.is_on_curve()) return point;
  }
}

}  // namespace proofmill::test
