// The steps and the letters are those of docs/hash/protocol.md.

#include "proofs/hash/protocol/batch_verifier.hpp"

#include "proofs/commitment/ligerito.hpp"
#include "proofs/commitment/ring_switch.hpp"
#include "proofs/hash/protocol/challenges.hpp"
#include "proofs/hash/protocol/device.hpp"

namespace proofmill::hash {
namespace {

class BatchVerifier {
 public:
  BatchVerifier(commitment::ProofReader& proof, const Parameters& parameters)
      : proof_(proof), parameters_(parameters) {}

  void run(const Links& links) {
    const auto root = proof_.receive<Digest>();
    proof_.delay();
    const Gf128 v_c = univariate_round();
    word_rounds();
    add_links(links, v_c);
    instance_rounds();
    const AffineForm form = start_lincheck();
    open(root, form);
    proof_.finish();
  }

 private:
  Gf128 challenge_after(unsigned grinding_bits) {
    proof_.grind(grinding_bits);
    return draw_challenge(proof_);
  }

  /// Steps 2 and 3. Gives v_c.
  Gf128 univariate_round() {
    proof_.grind(parameters_.grinding.zerocheck_point);
    challenges_.r = draw_zerocheck_point(proof_, parameters_);
    const auto values = proof_.receive<Gf128>(64);
    challenges_.lambda = challenge_after(parameters_.grinding.univariate_round);
    const auto v_c = proof_.receive<Gf128>();
    const std::vector<Gf128> weights = binary::lagrange_weights(128, challenges_.lambda);
    claim_ = v_c + binary::inner_product(values, std::span(weights).last(64));
    return v_c;
  }

  /// Step 4. The claim is (1 + r)·h(0) + r·h(1).
  void word_rounds() {
    for (unsigned k = 0; k < parameters_.shape.word_variables(); ++k) {
      const auto [linear, square] = proof_.receive<std::array<Gf128, 2>>();
      const Gf128 constant = claim_ + challenges_.r[k] * (linear + square);
      const Gf128 y = challenges_.y.emplace_back(challenge_after(parameters_.grinding.word_round));
      claim_ = constant + y * (linear + y * square);
    }
  }

  /// Step 5.
  void add_links(const Links& links, Gf128 v_c) {
    challenges_.kappa = challenge_after(parameters_.grinding.links);
    const LinkChallenges link_challenges = draw_link_challenges(proof_);
    challenges_.terms = links.terms(link_challenges);
    claim_ += challenges_.kappa * v_c + links.target(link_challenges);
  }

  /// Step 6.
  void instance_rounds() {
    for (unsigned k = 0; k < parameters_.instance_variables; ++k) {
      const auto h = proof_.receive<Cubic>();
      const Gf128 linear = claim_ + h.square + h.cube;
      const Gf128 rho = challenges_.rho.emplace_back(challenge_after(parameters_.grinding.instance_round));
      claim_ = h.constant + rho * (linear + rho * (h.square + rho * h.cube));
    }
  }

  /// Step 7.
  AffineForm start_lincheck() {
    const auto v = proof_.receive<Operands>();
    challenges_.m_a = challenge_after(parameters_.grinding.lincheck);
    challenges_.m_b = draw_challenge(proof_);
    claim_ += binary::eq(challenges_.r_instances(), challenges_.rho) * v.a * v.b + challenges_.m_a * v.a +
              challenges_.m_b * v.b;
    AffineForm form = lincheck_form(parameters_, challenges_);
    const InstanceRange all[] = {{0, parameters_.instances}};
    claim_ += form.constant * sum_over_ranges(all, Gf128::one(), challenges_.rho);
    return form;
  }

  /// Steps 8 to 11.
  void open(const Digest& root, const AffineForm& form) {
    const CircuitShape& shape = parameters_.shape;
    const std::vector<Gf128> sigma = commitment::verify_product_rounds<BinaryCode>(
        proof_, claim_, shape.log_columns + row_variables, parameters_.grinding.element_round);
    const std::vector<Gf128> element_weights = binary::eq_table(sigma);
    binary::BitSquare bit_weights{};
    for (std::size_t e = 0; e < shape.elements(); ++e) {
      const std::size_t place = e / shape.rows + ((e % shape.rows) << shape.log_columns);
      binary::field_kernels().add_scaled(bit_weights.data(), &form.weights[128 * e], element_weights[place],
                                         128);
    }
    const auto bit_sums = proof_.receive<binary::BitSquare>();
    if (binary::inner_product(bit_weights, bit_sums) != claim_)
      throw commitment::invalid_proof("the gates or the links do not hold");

    proof_.grind(parameters_.grinding.ring_switch);
    const std::vector<Gf128> factors = commitment::draw_switch_factors<BinaryCode>(proof_);
    std::vector<Gf128> point(sigma.begin() + shape.log_columns, sigma.end());
    point.insert(point.end(), sigma.begin(), sigma.begin() + shape.log_columns);
    point.insert(point.end(), challenges_.rho.begin(), challenges_.rho.end());
    commitment::verify_opening<BinaryCode>(
        proof_, parameters_.plan, root, binary::inner_product(factors, binary::transposed(bit_sums)),
        [&](std::span<const Gf128> t) { return commitment::switched_weights_at<Gf128>(factors, point, t); });
  }

  commitment::ProofReader& proof_;
  const Parameters& parameters_;
  Challenges challenges_;
  Gf128 claim_;
};

}  // namespace

void verify_batch(commitment::ProofReader& proof, const Parameters& parameters, const Links& links) {
  BatchVerifier(proof, parameters).run(links);
}

}  // namespace proofmill::hash
