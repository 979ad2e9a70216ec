#include "math/field/m31.hpp"

#include <array>
#include <catch2/catch.hpp>

#include "base/random.hpp"
#include "math/field/m31_cubic.hpp"
#include "math/field/m31_quartic.hpp"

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

/// The schoolbook product of polynomials in i and u, reduced by u² = 2 + i and then by i² = −1.
M31Quartic product(const M31Quartic& a, const M31Quartic& b) {
  const std::array x{a.c0, a.c1, a.c2, a.c3};
  const std::array y{b.c0, b.c1, b.c2, b.c3};
  std::array<std::array<M31, 4>, 3> terms{};
  for (std::size_t j = 0; j < 4; ++j) {
    for (std::size_t k = 0; k < 4; ++k) {
      M31& term = terms[j / 2 + k / 2][j % 2 + k % 2];
      term = term + x[j] * y[k];
    }
  }
  for (std::size_t i = 0; i < 3; ++i) {
    terms[0][i] = terms[0][i] + terms[2][i] + terms[2][i];
    terms[0][i + 1] = terms[0][i + 1] + terms[2][i];
  }
  return {terms[0][0] - terms[0][2], terms[0][1] - terms[0][3], terms[1][0] - terms[1][2], terms[1][1]};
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
    REQUIRE(a * b.c1 == product(a, M31Cubic{b.c1}));
    REQUIRE(product(a, a.inverse()) == (a.is_zero() ? M31Cubic{} : M31Cubic::one()));
  }
}

TEST_CASE("the quartic extension multiplies as polynomials, and inverts", "[math][gkr]") {
  const std::vector<std::uint32_t> words = edge_words();
  SeededRandom random(4);
  const auto edge = [&] { return M31{words[random.below(words.size())]}; };
  for (int i = 0; i < 5000; ++i) {
    const M31Quartic a{edge(), edge(), edge(), edge()};
    const M31Quartic b{edge(), edge(), edge(), edge()};
    REQUIRE(a * b == product(a, b));
    REQUIRE(a * b.c0 == product(a, M31Quartic{b.c0}));
    REQUIRE(a * M31Complex{b.c0, b.c1} == product(a, M31Quartic{b.c0, b.c1}));
    REQUIRE(product(a, a.inverse()) == (a.is_zero() ? M31Quartic{} : M31Quartic::one()));
  }
}

TEST_CASE("the roots of unity of M31[i] have their orders", "[math][gkr]") {
  REQUIRE(M31Complex::root_of_unity(1) == M31Complex{-M31::one(), {}});
  for (unsigned log_order = 1; log_order <= 31; ++log_order) {
    const M31Complex root = M31Complex::root_of_unity(log_order);
    REQUIRE(root * root == M31Complex::root_of_unity(log_order - 1));
  }
}

}  // namespace proofmill::test
