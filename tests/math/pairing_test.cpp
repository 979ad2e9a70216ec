// The pairing's exact values are held to snarkjs's by the tests of `key export`.

#include "math/pairing/pairing.hpp"

#include <catch2/catch.hpp>

#include "math/field/sampling.hpp"

namespace proofmill::test {
namespace {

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

template <class Curve, class Group>
void check_subgroup_test() {
  const U256 r = Curve::Fr::Mod::value;
  typename Group::Field x = Group::generator().y;
  for (std::uint64_t i = 0; i < 8; ++i) {
    const auto member = multiply(Group::generator(), {i * 1'000'003});
    REQUIRE(Pairing<Curve>::in_subgroup(member.to_affine()));
    const Affine<Group> any = point_of_curve<Group>(x);
    const auto cofactor_part = multiply(any, r);
    REQUIRE(cofactor_part.is_infinity() == std::is_same_v<Group, Bn254G1>);
    REQUIRE(Pairing<Curve>::in_subgroup(any) == cofactor_part.is_infinity());
    REQUIRE(Pairing<Curve>::in_subgroup((member + cofactor_part).to_affine()) == cofactor_part.is_infinity());
  }
}

template <class Curve>
Fq12<Curve> random_fq12(SeededRandom& random) {
  const auto fq2 = [&] {
    return Fq2<Curve>{seeded_element<typename Curve::Fq>(random), seeded_element<typename Curve::Fq>(random)};
  };
  return {{fq2(), fq2(), fq2()}, {fq2(), fq2(), fq2()}};
}

}  // namespace

TEMPLATE_TEST_CASE("the tower is a field, and Frobenius is the power q", "[math]", Bn254, Bls12) {
  SeededRandom random(4);
  const auto a = random_fq12<TestType>(random);
  const auto b = random_fq12<TestType>(random);
  const auto c = random_fq12<TestType>(random);
  REQUIRE((a * b) * c == a * (c * b));
  REQUIRE(a.squared() == a * a);
  REQUIRE(a * a.inverse() == Fq12<TestType>::one());
  REQUIRE(a.frobenius() == power(a, TestType::Fq::Mod::value));
}

TEMPLATE_TEST_CASE("the pairing is bilinear, has order r and is not trivial", "[math]", Bn254, Bls12) {
  using E = Pairing<TestType>;
  using Fr = typename TestType::Fr;
  const auto& g1 = TestType::G1::generator();
  const auto& g2 = TestType::G2::generator();
  const auto base = E::pair(g1, g2);
  REQUIRE(base != E::Value::one());
  REQUIRE(power(base, Fr::Mod::value) == E::Value::one());
  REQUIRE(base.cyclotomic_squared() == base * base);
  SeededRandom random(5);
  const std::vector<Fr> scalars{{}, Fr::one(), -Fr::one(), seeded_element<Fr>(random)};
  for (const Fr& a : scalars) {
    for (const Fr& b : scalars) {
      REQUIRE(E::pair(multiply(g1, a.to_plain()).to_affine(), multiply(g2, b.to_plain()).to_affine()) ==
              power(base, (a * b).to_plain()));
    }
  }
}

TEMPLATE_TEST_CASE("the subgroup tests agree with multiplying by r", "[math]", Bn254, Bls12) {
  check_subgroup_test<TestType, typename TestType::G1>();
  check_subgroup_test<TestType, typename TestType::G2>();
}

}  // namespace proofmill::test
