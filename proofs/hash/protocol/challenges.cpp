#include "proofs/hash/protocol/challenges.hpp"

#include "math/binary/tables.hpp"

namespace proofmill::hash {
namespace {

/// With the coordinate g/(1 + g), eq at 1 is g times eq at 0.
std::vector<Gf128> fixed_point() {
  std::vector<Gf128> point{binary::embed_byte(2), binary::embed_byte(4), binary::embed_byte(16),
                           Gf128::monomial(1),    Gf128::monomial(2),    Gf128::monomial(4),
                           Gf128::monomial(8)};
  for (Gf128& g : point) g *= (Gf128::one() + g).inverse();
  return point;
}

std::vector<Gf128> scaled_eq_table(std::span<const Gf128> point, Gf128 factor) {
  std::vector<Gf128> table = binary::eq_table(point);
  binary::field_kernels().scale(table.data(), table.data(), factor, table.size());
  return table;
}

}  // namespace

std::vector<Gf128> draw_zerocheck_point(commitment::Transcript& transcript, const Parameters& parameters) {
  static const std::vector<Gf128> fixed = fixed_point();
  std::vector<Gf128> point = fixed;
  for (unsigned k = 0; k < parameters.drawn_coordinates(); ++k) point.push_back(draw_challenge(transcript));
  return point;
}

LinkChallenges draw_link_challenges(commitment::Transcript& transcript) {
  LinkChallenges challenges{draw_challenge(transcript), {}};
  for (Gf128& beta : challenges.beta) beta = draw_challenge(transcript);
  return challenges;
}

AffineForm lincheck_form(const Parameters& parameters, const Challenges& challenges) {
  std::vector<Gf128> io(parameters.shape.io_words());
  for (const LinkTerm& term : challenges.terms) {
    binary::field_kernels().add_scaled(io.data(), term.word_weights.data(),
                                       sum_over_ranges(term.ranges, term.ratio, challenges.rho), io.size());
  }
  const Gf128 c_factor = challenges.kappa * binary::eq(challenges.r_instances(), challenges.rho);
  return walk_backwards(
      parameters.circuit,
      {binary::lagrange_weights(64, challenges.lambda), scaled_eq_table(challenges.y, challenges.m_a),
       scaled_eq_table(challenges.y, challenges.m_b), scaled_eq_table(challenges.r_words(), c_factor), io});
}

}  // namespace proofmill::hash
