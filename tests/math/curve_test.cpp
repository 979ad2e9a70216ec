#include <catch2/catch.hpp>

#include "math/msm/fixed_base.hpp"
#include "tests/support/edge_values.hpp"
#include "tests/support/reference.hpp"

namespace proofmill::test {

TEMPLATE_TEST_CASE("the generator is on the curve and has order r", "[math]", Bn254G1, Bn254G2, Bls12G1,
                   Bls12G2) {
  auto point = TestType::generator();
  REQUIRE(point.is_on_curve());
  REQUIRE_FALSE(times(reference(point), to_mpz(TestType::Scalar::Mod::value)));
  point.y = point.y.doubled();
  REQUIRE_FALSE(point.is_on_curve());
}

TEMPLATE_TEST_CASE("sums equal the chord and tangent rule, with equal, opposite and infinite points",
                   "[math]", Bn254G1, Bn254G2, Bls12G1, Bls12G2) {
  using Point = Xyzz<TestType>;
  const Point p = multiply(TestType::generator(), {12345});
  const Point same = Point::from(p.to_affine());
  const std::vector<Point> points{{}, p, -p, same, -same, p.doubled(), Point::from(TestType::generator())};
  for (const Point& a : points) {
    REQUIRE(reference(a.doubled().to_affine()) == add(reference(a.to_affine()), reference(a.to_affine())));
    for (const Point& b : points) {
      const ReferencePoint expected = add(reference(a.to_affine()), reference(b.to_affine()));
      REQUIRE(reference((a + b).to_affine()) == expected);
      Point mixed = a;
      mixed += b.to_affine();
      REQUIRE(reference(mixed.to_affine()) == expected);
    }
  }
}

TEMPLATE_TEST_CASE("multiples equal doubling and adding, alone and from a table", "[math]", Bn254G1, Bn254G2,
                   Bls12G1, Bls12G2) {
  const auto scalars = edge_integers<typename TestType::Scalar>(4);
  const auto from_small_table = GeneratorTable<TestType>(1).multiply(scalars);
  const auto from_large_table = GeneratorTable<TestType>(5000).multiply(scalars);
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    const ReferencePoint expected = times(reference(TestType::generator()), to_mpz(scalars[i]));
    REQUIRE(reference(multiply(TestType::generator(), scalars[i]).to_affine()) == expected);
    REQUIRE(reference(from_small_table[i]) == expected);
    REQUIRE(reference(from_large_table[i]) == expected);
  }
}

}  // namespace proofmill::test
