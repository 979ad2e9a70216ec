#include "proofs/commitment/ligerito.hpp"

#include <catch2/catch.hpp>

#include "base/random.hpp"
#include "math/curve/curves.hpp"
#include "proofs/commitment/binary_code.hpp"
#include "proofs/commitment/cpu_device.hpp"
#include "proofs/commitment/sha256.hpp"
#include "tests/support/corrupt_code.hpp"

namespace proofmill::commitment {
namespace {

/// The plainest code over a prime field: symbol j is the message's polynomial at j, by Horner's rule.
struct PrimeCode {
  using Field = Bn254Fr;
  static constexpr unsigned field_bits = 248;

  static Field number(std::uint64_t value) { return Field::from_u64(value); }
  static Field sample(const Digest& random) {
    Field element{};
    for (const std::byte byte : std::span(random).first(31))
      element = element * number(256) + number(std::to_integer<unsigned>(byte));
    return element;
  }
  static bool is_canonical(const Field& element) { return element * Field::one() == element; }

  static void encode(const Level& level, std::span<Field> leaves) {
    const std::vector<Field> table(leaves.begin(), leaves.begin() + (level.rows << level.log_columns));
    for (std::size_t index = 0; index < leaves.size(); ++index) {
      const Field x = number(index / level.rows);
      leaves[index] = {};
      for (std::size_t k = table.size() / level.rows; k-- > 0;)
        leaves[index] = leaves[index] * x + table[k * level.rows + index % level.rows];
    }
  }

  static void add_symbol_weights(const Level& /*level*/, std::span<Field> weights,
                                 std::span<const std::uint32_t> positions, std::span<const Field> factors) {
    for (std::size_t k = 0; k < positions.size(); ++k) {
      const Field x = number(positions[k]);
      Field term = factors[k];
      for (Field& weight : weights) weight = weight + std::exchange(term, term * x);
    }
  }

  static Field symbol_weights_at(const Level& /*level*/, std::uint32_t position,
                                 std::span<const Field> point) {
    Field product = Field::one();
    Field x = number(position);
    for (const Field& t : point) product = product * (Field::one() - t + t * std::exchange(x, x * x));
    return product;
  }

  static Quadratic<Field> product_round(std::span<const Field> v, std::span<const Field> w) {
    Quadratic<Field> sums{};
    for (std::size_t j = 0; j < v.size(); j += 2)
      sums = {sums.constant + v[j] * w[j], sums.square + (v[j + 1] - v[j]) * (w[j + 1] - w[j])};
    return sums;
  }

  static void bind(std::span<Field> out, std::span<const Field> in, const Field& point) {
    for (std::size_t j = 0; j < out.size(); ++j) out[j] = in[2 * j] + point * (in[2 * j + 1] - in[2 * j]);
  }
};

/// A random table of four rows, with random weights.
template <Code C>
class Opening {
 public:
  using Field = typename C::Field;

  explicit Opening(unsigned log_columns) : plan_(make_plan(C::field_bits, 128, 4, 2, log_columns)) {
    Transcript source;
    table_ = draw_elements<C>(source, 4U << log_columns);
    weights_ = draw_elements<C>(source, table_.size());
    for (std::size_t j = 0; j < table_.size(); ++j) sum_ = sum_ + table_[j] * weights_[j];
  }

  [[nodiscard]] std::size_t levels() const { return plan_.levels.size(); }
  [[nodiscard]] const Field& sum() const { return sum_; }

  template <Code ProverCode = C>
  [[nodiscard]] Bytes prove(const Field& claim) const {
    CpuDevice<ProverCode> device;
    Buffer<Field> leaves(2 * table_.size());
    std::ranges::copy(table_, leaves.begin());
    ProofWriter proof(device);
    proof.send(device.commit_first_level(plan_.levels[0], std::move(leaves)));
    proof.send(claim);
    device.set_tables(Buffer<Field>::copy_of(table_), Buffer<Field>::copy_of(weights_));
    prove_first_fold<C>(proof, plan_, device);
    prove_after_first_fold<C>(proof, plan_, device);
    return proof.finish();
  }

  void verify(const Bytes& bytes) const {
    ProofReader proof(bytes);
    const auto root = proof.receive<Digest>();
    verify_opening<C>(proof, plan_, root, receive_elements<C>(proof, 1)[0],
                      [&](std::span<const Field> point) { return evaluate<C>(weights_, point); });
    proof.finish();
  }

 private:
  Plan plan_;
  std::vector<Field> table_, weights_;
  Field sum_{};
};

TEMPLATE_TEST_CASE(
    "a commitment opens to its inner product, and neither to another nor from a word far from the code",
    "[commitment]", BinaryCode, PrimeCode) {
  const Opening<TestType> opening(8);
  CHECK_NOTHROW(opening.verify(opening.prove(opening.sum())));
  CHECK_THROWS_WITH(opening.verify(opening.prove(opening.sum() + TestType::Field::one())),
                    Catch::Contains("claimed sum"));
  CHECK_THROWS_WITH(opening.verify(opening.template prove<CorruptCode<TestType, 1>>(opening.sum())),
                    Catch::Contains("claimed sum"));
}

TEST_CASE("a word far from the code is caught at every level", "[commitment]") {
  const Opening<BinaryCode> opening(16);
  REQUIRE(opening.levels() == 3);
  CHECK_NOTHROW(opening.verify(opening.prove(opening.sum())));
  CHECK_THROWS_WITH(opening.verify(opening.prove<CorruptCode<BinaryCode, 1>>(opening.sum())),
                    Catch::Contains("claimed sum"));
  CHECK_THROWS_WITH(opening.verify(opening.prove<CorruptCode<BinaryCode, 2>>(opening.sum())),
                    Catch::Contains("claimed sum"));
  CHECK_THROWS_WITH(opening.verify(opening.prove<CorruptCode<BinaryCode, 3>>(opening.sum())),
                    Catch::Contains("claimed sum"));
}

TEST_CASE("leaves and their missing nodes give the root, and changed ones do not", "[commitment]") {
  Bytes leaves(64 * 128);
  SeededRandom random(1);
  for (std::byte& byte : leaves) byte = static_cast<std::byte>(random.next());
  const MerkleTree tree(leaves, 6);
  CHECK(tree.node(64 + 37) == unpadded_sha256(std::span(leaves).subspan(37 * 128, 128)));
  const std::vector<std::uint32_t> positions{0, 1, 2, 37, 63};
  Bytes opened;
  for (const std::uint32_t position : positions)
    opened.insert(opened.end(), &leaves[128 * position], &leaves[128 * position] + 128);
  std::vector<Digest> nodes;
  for (const NodeNumber number : missing_nodes(6, positions)) nodes.push_back(tree.node(number));
  CHECK(nodes.size() == 12);
  CHECK(root_from_leaves(6, positions, opened, nodes) == tree.root());
  opened[300] ^= std::byte{1};
  CHECK(root_from_leaves(6, positions, opened, nodes) != tree.root());
}

TEST_CASE("grinding finds the smallest nonce, and a verifier refuses one that did no work", "[commitment]") {
  const Digest state = sha256({});
  std::uint32_t smallest = 0;
  while (!is_proof_of_work(state, smallest, 13)) ++smallest;
  REQUIRE(smallest > 1024);
  CHECK(grind_on_cpu(state, 13) == smallest);

  CpuDevice<BinaryCode> device;
  ProofWriter writer(device);
  writer.grind(0);
  const Bytes lazy = writer.finish();
  CHECK_THROWS_WITH(ProofReader(lazy).grind(13), Catch::Contains("proof of work"));
}

}  // namespace
}  // namespace proofmill::commitment
