#include <catch2/catch.hpp>
#include <vector>

#include "base/random.hpp"
#include "math/binary/additive_ntt.hpp"
#include "math/binary/bit_kernels.hpp"
#include "math/binary/cantor.hpp"
#include "math/binary/field_kernels.hpp"
#include "math/binary/tables.hpp"

namespace proofmill::binary {
namespace {

Gf128 product_bit_by_bit(Gf128 a, Gf128 b) {
  Gf128 product;
  for (unsigned v = 0; v < 128; ++v, a = a.times_x()) {
    if (b.bit(v)) product += a;
  }
  return product;
}

std::vector<Gf128> random_elements(std::size_t count, std::uint64_t seed) {
  SeededRandom random(seed);
  std::vector<Gf128> elements(count);
  for (Gf128& element : elements) element = {random.next(), random.next()};
  return elements;
}

std::vector<WordRow> random_rows(std::size_t count, std::uint64_t seed) {
  SeededRandom random(seed);
  std::vector<WordRow> rows(count);
  for (WordRow& row : rows) {
    for (std::uint64_t& word : row.lane) word = random.next();
  }
  return rows;
}

Gf128 sum_at_bits(std::uint64_t word, const Gf128* images) {
  Gf128 sum;
  for (unsigned v = 0; v < 64; ++v) {
    if (((word >> v) & 1U) != 0) sum += images[v];
  }
  return sum;
}

Instructions each_available_set() {
  return static_cast<Instructions>(GENERATE(range(0, static_cast<int>(instructions_in_use()) + 1)));
}

TEST_CASE("products in GF(2^128) equal shifts and additions, with every set of instructions",
          "[math][binary]") {
  const FieldKernels& kernels = field_kernels(each_available_set());
  std::vector<Gf128> values = random_elements(12, 1);
  values.insert(
      values.end(),
      {{0, 0}, {1, 0}, {~0ULL, 0}, {0, ~0ULL}, {~0ULL, ~0ULL}, Gf128::monomial(63), Gf128::monomial(127)});
  for (const Gf128& a : values) {
    std::vector<Gf128> scaled(values.size());
    std::vector<Gf128> added = values;
    kernels.scale(scaled.data(), values.data(), a, values.size());
    kernels.add_scaled(added.data(), values.data(), a, values.size());
    for (std::size_t k = 0; k < values.size(); ++k) {
      const Gf128 expected = product_bit_by_bit(a, values[k]);
      REQUIRE(kernels.multiply(a, values[k]) == expected);
      REQUIRE(scaled[k] == expected);
      REQUIRE(added[k] == expected + values[k]);
    }
  }
  CHECK(kernels.multiply(Gf128::monomial(127), Gf128::monomial(1)) == Gf128{0x87, 0});
}

TEST_CASE("a sumcheck's kernels over GF(2^128) follow their definitions at any length", "[math][binary]") {
  const FieldKernels& kernels = field_kernels(each_available_set());
  const std::size_t pairs = GENERATE(0U, 1U, 4U, 7U);
  const auto a = random_elements(2 * pairs, 1);
  const auto b = random_elements(2 * pairs, 2);
  const Gf128 point = random_elements(1, 3)[0];
  std::vector<Gf128> bound = a;
  kernels.bind(bound.data(), bound.data(), point, pairs);
  Gf128 even;
  Gf128 odd;
  Gf128 slopes;
  for (std::size_t j = 0; j < pairs; ++j) {
    CHECK(bound[j] == (Gf128::one() + point) * a[2 * j] + point * a[2 * j + 1]);
    even += a[2 * j] * b[2 * j];
    odd += a[2 * j + 1] * b[2 * j + 1];
    slopes += (a[2 * j] + a[2 * j + 1]) * (b[2 * j] + b[2 * j + 1]);
  }
  CHECK(kernels.inner_product(a.data(), b.data(), a.size()) == even + odd);
  CHECK(kernels.line_products(a.data(), b.data(), pairs).constant == even);
  CHECK(kernels.line_products(a.data(), b.data(), pairs).square == slopes);
}

TEST_CASE("bytes multiply in GF(2^128) as they do in AES, and elements have inverses", "[math][binary]") {
  // The examples of FIPS 197, section 4.2.
  CHECK(embed_byte(0x57) * embed_byte(0x83) == embed_byte(0xc1));
  CHECK(embed_byte(0x57) * embed_byte(0x13) == embed_byte(0xfe));
  for (const Gf128& value : random_elements(4, 1)) CHECK(value * value.inverse() == Gf128::one());
}

TEST_CASE("the transform's domain has a Cantor basis", "[math][binary]") {
  CHECK(cantor_basis()[1] == Gf128{0x676aac9fa4b20b08, 0x295ac0b1f4731af9});
  for (unsigned k = 1; k < 32; ++k) {
    const Gf128 element = domain_point(1U << k);
    CHECK(element * element + element == cantor_basis()[k - 1]);
    CHECK(!element.bit(0));
  }
}

/// Polynomial k is a product of the polynomials y → y² + y taken b times over, so its degree is k.
std::vector<Gf128> basis_polynomials_at(Gf128 y, unsigned log_length) {
  std::vector<Gf128> values{Gf128::one()};
  for (unsigned b = 0; b < log_length; ++b, y = y * y + y) {
    values.resize(2U << b);
    field_kernels().scale(&values[1U << b], values.data(), y, 1U << b);
  }
  return values;
}

TEST_CASE("the additive NTT evaluates polynomials, and a symbol's coefficients give the symbol",
          "[math][binary]") {
  const auto [rows, log_length, log_expansion] =
      GENERATE(table<std::size_t, unsigned, unsigned>({{40, 8, 1}, {16, 9, 3}, {4, 17, 1}}));
  const std::size_t length = std::size_t{1} << log_length;
  const auto messages = random_elements(rows * length, 1);
  std::vector<Gf128> codewords = messages;
  codewords.resize(messages.size() << log_expansion);
  encode_rows(codewords, rows, log_length);

  const auto last = static_cast<std::uint32_t>((length << log_expansion) - 1);
  const std::vector<std::uint32_t> positions{0, 1, last / 3, last / 3 + 1, last - last / 5, last};
  const auto factors = random_elements(positions.size(), 2);
  const auto point = random_elements(log_length, 3);
  std::vector<Gf128> weights = random_elements(length, 4);
  std::vector<Gf128> expected = weights;
  add_symbol_coefficients(weights, log_expansion, positions, factors);
  for (std::size_t k = 0; k < positions.size(); ++k) {
    const auto basis = basis_polynomials_at(domain_point(positions[k]), log_length);
    std::vector<Gf128> symbols(rows);
    for (std::size_t i = 0; i < length; ++i)
      field_kernels().add_scaled(symbols.data(), &messages[i * rows], basis[i], rows);
    for (std::size_t row = 0; row < rows; ++row)
      REQUIRE(codewords[positions[k] * rows + row] == symbols[row]);
    CHECK(symbol_coefficients_at(positions[k], point) == inner_product(basis, eq_table(point)));
    field_kernels().add_scaled(expected.data(), basis.data(), factors[k], length);
  }
  CHECK((weights == expected));
}

TEST_CASE("words map to the sums of their bits' images, by tables and by GFNI", "[math][binary]") {
  const BitKernels& kernels = bit_kernels(each_available_set());
  const auto images = random_elements(128, 1);
  const auto words = random_rows(24, 2);
  std::vector<ElementRow> mapped(12);
  kernels.map_words(prepare_byte_maps(kernels, images).data(), 2, words.data(), mapped.size(), mapped.data());
  for (std::size_t j = 0; j < mapped.size(); ++j) {
    for (unsigned lane = 0; lane < row_lanes; ++lane) {
      REQUIRE(mapped[j].lane[lane] == sum_at_bits(words[2 * j].lane[lane], images.data()) +
                                          sum_at_bits(words[2 * j + 1].lane[lane], &images[64]));
    }
  }

  std::vector<WordRow> sums(16 * 3);
  std::vector<Gf128> by_bit(64 * 3);
  kernels.add_bit_sums(images.data(), words.data(), 3, sums.data());
  kernels.collect_bit_sums(sums.data(), 3, by_bit.data());
  for (std::size_t p = 0; p < by_bit.size(); ++p) {
    std::uint64_t lanes = 0;
    for (std::size_t i = 0; i < 64; ++i)
      lanes |= ((words[i / 8 * 3 + p / 64].lane[i % 8] >> (p % 64)) & 1U) << i;
    REQUIRE(by_bit[p] == sum_at_bits(lanes, images.data()));
  }
}

TEST_CASE("a square of bits is transposed", "[math][binary]") {
  BitSquare square;
  std::ranges::copy(random_elements(128, 1), square.begin());
  const BitSquare flipped = transposed(square);
  unsigned wrong = 0;
  for (unsigned k = 0; k < 128 * 128; ++k)
    wrong += flipped[k / 128].bit(k % 128) != square[k % 128].bit(k / 128) ? 1U : 0U;
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace proofmill::binary
