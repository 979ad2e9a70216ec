#include "math/field/m31.hpp"

#include <array>
#include <catch2/catch.hpp>

#include "base/random.hpp"

namespace proofmill::test {
namespace {

constexpr std::uint64_t p = M31::modulus;

std::vector<std::uint32_t> edge_words() {
  std::vector<std::uint32_t> words{0, 1, 2, 5, 0x3fffffff, 0x40000000, 0x66666666, p - 2, p - 1};
  SeededRandom random(31);
  while (words.size() < 12) words.push_back(static_cast<std::uint32_t>(random.below(p)));
  return words;
}

/// The schoolbook product, reduced by x³ = 5.
M31Cubic product(const M31Cubic& a, const M31Cubic& b) {
  const std::array<std::uint64_t, 3> x{a.c0.value, a.c1.value, a.c2.value};
  const std::array<std::uint64_t, 3> y{b.c0.value, b.c1.value, b.c2.value};
  std::array<std::uint64_t, 6> terms{};
  for (std::size_t i = 0; i < 9; ++i) terms[i / 3 + i % 3] += x[i / 3] * y[i % 3] % p;
  const auto at = [&](std::size_t k) {
    return M31{static_cast<std::uint32_t>((terms[k] + 5 * terms[k + 3]) % p)};
  };
  return {at(0), at(1), at(2)};
}

}  // namespace

TEST_CASE("M31's operations equal those of the integers, reduced", "[math][gkr]") {
  for (const std::uint64_t x : edge_words()) {
    const M31 a{static_cast<std::uint32_t>(x)};
    REQUIRE(M31::from_u64(x << 62 | p << 31 | p).value == (x << 62 | p << 31 | p) % p);
    REQUIRE(a.times_five().value == x * 5 % p);
    REQUIRE(a.inverse().value * x % p == (x == 0 ? 0 : 1));
    for (const std::uint64_t y : edge_words()) {
      const M31 b{static_cast<std::uint32_t>(y)};
      CAPTURE(x, y);
      REQUIRE((a + b).value == (x + y) % p);
      REQUIRE((a - b).value == (x + p - y) % p);
      REQUIRE((a * b).value == x * y % p);
      REQUIRE(M31::dot(a, b, a, a, b, b).value == (x * y + x * x + y * y) % p);
      REQUIRE(M31::from_u64(~(x << 32 | y)).value == ~(x << 32 | y) % p);
    }
  }
}

TEST_CASE("the cubic extension multiplies as polynomials modulo x^3 - 5, and inverts", "[math][gkr]") {
  const std::vector<std::uint32_t> words = edge_words();
  SeededRandom random(3);
  const auto edge = [&] { return M31{words[random.below(words.size())]}; };
  for (int i = 0; i < 5000; ++i) {
    const M31Cubic a{edge(), edge(), edge()};
    const M31Cubic b{edge(), edge(), edge()};
    REQUIRE(a * b == product(a, b));
    REQUIRE(a * b.c1 == product(a, {b.c1}));
    REQUIRE(product(a, a.inverse()) == (a.is_zero() ? M31Cubic{} : M31Cubic::one()));
  }
}

}  // namespace proofmill::test
