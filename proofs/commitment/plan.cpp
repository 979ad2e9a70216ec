#include "proofs/commitment/plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/assert.hpp"
#include "proofs/commitment/digest.hpp"

namespace proofmill::commitment {
namespace {

/// A level adds about 50 KB to a proof, and a vector of 2^11 elements of 16 bytes takes less.
constexpr unsigned max_last_variables = 11;
constexpr unsigned later_row_variables = 4;

/// Within this share of the positions, a word is near one codeword at most. The proximity gap of
/// Theorem 7 in Flock's paper holds from a third of the distance up to this radius.
double radius(const Level& level) {
  const double distance = 1 - std::ldexp(1, -static_cast<int>(level.log_expansion));
  const double value = distance / 2 - 3 / (distance * static_cast<double>(level.leaves()));
  PM_ASSERT(value >= distance / 3);
  return value;
}

/// By that theorem, radius · length + 1 challenges at most fold a far word to a near one. Two more fool the
/// sumcheck.
double bad_folds(const Level& level) {
  return std::floor(radius(level) * static_cast<double>(level.leaves())) + 3;
}

double bits_of_one_query(const Level& level) { return -std::log2(1 - radius(level)); }

}  // namespace

void Soundness::add_round(double round_bits, unsigned grinding_bits) {
  bits = std::min(bits, round_bits + grinding_bits);
  bits_without_grinding = std::min(bits_without_grinding, round_bits);
}

void Soundness::add_field_round(double bad_challenges, unsigned field_bits, unsigned grinding_bits) {
  add_round(field_bits - std::log2(bad_challenges), grinding_bits);
}

unsigned grinding_bits_for(std::uint64_t bad_challenges, unsigned field_bits, unsigned target_bits) {
  const unsigned needed = target_bits + static_cast<unsigned>(std::bit_width(bad_challenges));
  return needed - std::min(needed, field_bits);
}

Plan make_plan(unsigned field_bits, unsigned target_bits, unsigned rows, unsigned row_variables,
               unsigned log_columns) {
  Plan plan{field_bits, {}, grinding_bits_for(2, field_bits, target_bits)};
  // One try for each column costs a few percent of what committing to it does.
  const unsigned query_grinding_bits = std::clamp(log_columns, 12U, 22U);
  for (Level level{rows, row_variables, log_columns, 1, 0, query_grinding_bits};;) {
    level.queries =
        static_cast<unsigned>(std::ceil((target_bits - query_grinding_bits) / bits_of_one_query(level)));
    level.fold_grinding_bits =
        grinding_bits_for(static_cast<std::uint64_t>(bad_folds(level)), field_bits, target_bits);
    level.batch_grinding_bits = grinding_bits_for(level.queries, field_bits, target_bits);
    plan.levels.push_back(level);
    if (level.log_columns <= max_last_variables) return plan;
    level.rows = 1U << later_row_variables;
    level.row_variables = later_row_variables;
    level.log_columns -= later_row_variables;
    ++level.log_expansion;
  }
}

std::size_t max_opening_bytes(const Plan& plan, std::size_t element_bytes) {
  constexpr std::size_t nonce_bytes = 4;
  const std::size_t round_bytes = 2 * element_bytes + nonce_bytes;
  const unsigned last_variables = plan.levels.back().log_columns;
  std::size_t bytes = (element_bytes << last_variables) + last_variables * round_bytes;
  for (const Level& level : plan.levels) {
    // Above this height, the queries' paths cannot have more nodes than there are queries.
    const unsigned height = level.log_leaves() + 2 - static_cast<unsigned>(std::bit_width(level.queries));
    bytes += level.row_variables * round_bytes + sizeof(Digest) + 2 * nonce_bytes +
             level.queries * (level.rows * element_bytes + height * sizeof(Digest));
  }
  return bytes;
}

Soundness soundness_of(const Plan& plan) {
  Soundness soundness;
  for (const Level& level : plan.levels) {
    soundness.add_field_round(bad_folds(level), plan.field_bits, level.fold_grinding_bits);
    soundness.add_round(level.queries * bits_of_one_query(level), level.query_grinding_bits);
    soundness.add_field_round(level.queries, plan.field_bits, level.batch_grinding_bits);
  }
  soundness.add_field_round(2, plan.field_bits, plan.round_grinding_bits);
  return soundness;
}

}  // namespace proofmill::commitment
