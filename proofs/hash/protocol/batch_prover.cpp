// The steps and the letters are those of docs/hash/protocol.md.

#include "proofs/hash/protocol/batch_prover.hpp"

#include <algorithm>

#include "proofs/commitment/ligerito.hpp"
#include "proofs/commitment/ring_switch.hpp"
#include "proofs/hash/protocol/challenges.hpp"
#include "proofs/hash/protocol/slab_tables.hpp"

namespace proofmill::hash {
namespace {

/// From each row's 128 sums of bits, t_u of the ring switch for that row alone. The rows that are not stored
/// follow as zeros.
std::vector<Gf128> transposed_in_each_row(std::span<const Gf128> bit_sums) {
  std::vector<Gf128> table(128U << row_variables);
  for (std::size_t first = 0; first < bit_sums.size(); first += 128) {
    binary::BitSquare square;
    std::copy_n(&bit_sums[first], 128, square.begin());
    std::ranges::copy(binary::transposed(square), &table[first]);
  }
  return table;
}

/// Φ(eq(row_point, row) · x^u), for each row and u.
std::vector<Gf128> switch_factors_in_each_row(std::span<const Gf128> factors,
                                              std::span<const Gf128> row_point) {
  const binary::LinearMap phi(factors.first<128>());
  std::vector<Gf128> table;
  table.reserve(128U << row_variables);
  for (Gf128 multiple : binary::eq_table(row_point)) {
    for (unsigned u = 0; u < 128; ++u, multiple = multiple.times_x()) table.push_back(phi(multiple));
  }
  return table;
}

class BatchProver {
 public:
  BatchProver(commitment::ProofWriter& proof, Device& device, const Parameters& parameters)
      : proof_(proof), device_(device), parameters_(parameters) {}

  Bytes run(const Links& links) {
    proof_.send(device_.commit_witness(parameters_.plan.levels));
    proof_.delay();
    word_rounds(univariate_round());
    instance_rounds(links);
    open();
    return proof_.finish();
  }

 private:
  Gf128 challenge_after(unsigned grinding_bits) {
    proof_.grind(grinding_bits);
    return draw_challenge(proof_);
  }

  /// Steps 2 and 3. Gives the claim.
  Gf128 univariate_round() {
    proof_.grind(parameters_.grinding.zerocheck_point);
    challenges_.r = draw_zerocheck_point(proof_, parameters_);
    const std::array<Gf128, 64> values = device_.univariate_round(challenges_.r);
    proof_.send(values);
    challenges_.lambda = challenge_after(parameters_.grinding.univariate_round);
    const std::vector<Gf128> lagrange = binary::lagrange_weights(64, challenges_.lambda);
    const Gf128 v_c = device_.bind_univariate(std::span(lagrange).first<64>());
    proof_.send(v_c);
    const std::vector<Gf128> weights = binary::lagrange_weights(128, challenges_.lambda);
    return v_c + binary::inner_product(values, std::span(weights).last(64));
  }

  /// Step 4. The claim is h_0 + r·(h_1 + h_2), which gives h_1.
  void word_rounds(Gf128 claim) {
    for (unsigned k = 0; k < parameters_.shape.word_variables(); ++k) {
      const auto [constant, square] = device_.word_round();
      const Gf128 linear = (claim + constant) * challenges_.r[k].inverse() + square;
      proof_.send(std::array{linear, square});
      const Gf128 y = challenges_.y.emplace_back(challenge_after(parameters_.grinding.word_round));
      device_.bind_word(y);
      claim = constant + y * (linear + y * square);
    }
  }

  /// Steps 5 and 6.
  void instance_rounds(const Links& links) {
    challenges_.kappa = challenge_after(parameters_.grinding.links);
    challenges_.terms = links.terms(draw_link_challenges(proof_));
    device_.start_instance_rounds(challenges_.kappa, challenges_.terms);
    for (unsigned k = 0; k < parameters_.instance_variables; ++k) {
      proof_.send(device_.instance_round());
      device_.bind_instance(
          challenges_.rho.emplace_back(challenge_after(parameters_.grinding.instance_round)));
    }
    proof_.send(device_.bound_operands());
  }

  /// Steps 7 to 11.
  void open() {
    const CircuitShape& shape = parameters_.shape;
    challenges_.m_a = challenge_after(parameters_.grinding.lincheck);
    challenges_.m_b = draw_challenge(proof_);
    SlabTables tables;
    tables.values = device_.fold_instances(challenges_.rho);
    tables.weights = lincheck_form(parameters_, challenges_).weights;
    tables.slab_size = std::size_t{128} * shape.rows;
    const unsigned grinding_bits = parameters_.grinding.element_round;
    std::vector<Gf128> column_point =
        commitment::prove_product_rounds<BinaryCode>(proof_, tables, shape.log_columns, grinding_bits);
    column_point.insert(column_point.end(), challenges_.rho.begin(), challenges_.rho.end());
    std::vector<Gf128> row_sums = transposed_in_each_row(tables.values);
    tables.slab_size = 128;
    const std::vector<Gf128> row_point =
        commitment::prove_product_rounds<BinaryCode>(proof_, tables, row_variables, grinding_bits);
    proof_.send(tables.values);

    // The weight of f[column][row] is the sum of Φ(eq(row_point, row) · x^u) over the bits u of
    // eq(column_point, column). So the columns are summed already, in 128 values for each row, and the rounds
    // over the rows need no pass over f.
    proof_.grind(parameters_.grinding.ring_switch);
    tables.values = std::move(row_sums);
    tables.weights =
        switch_factors_in_each_row(commitment::draw_switch_factors<BinaryCode>(proof_), row_point);
    const std::vector<Gf128> row_factors =
        binary::eq_table(commitment::prove_first_fold<BinaryCode>(proof_, parameters_.plan, tables));
    device_.fold_rows(std::span(row_factors).first(shape.rows), column_point,
                      std::span(tables.weights).first<128>());
    commitment::prove_after_first_fold<BinaryCode>(proof_, parameters_.plan, device_);
  }

  commitment::ProofWriter& proof_;
  Device& device_;
  const Parameters& parameters_;
  Challenges challenges_;
};

}  // namespace

Bytes prove_batch(commitment::ProofWriter& proof, Device& device, const Parameters& parameters,
                  const Links& links) {
  return BatchProver(proof, device, parameters).run(links);
}

}  // namespace proofmill::hash
