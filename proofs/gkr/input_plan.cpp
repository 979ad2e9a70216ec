#include "proofs/gkr/input_plan.hpp"

#include <algorithm>

#include "proofs/gkr/code_of.hpp"
#include "proofs/gkr/field_traits.hpp"
#include "proofs/gkr/soundness.hpp"

namespace proofmill::gkr {

// A card's encoder takes eight rows at least. With more than 32, the opened columns would be most of a proof.
InputPlan::InputPlan(const Circuit& circuit, unsigned log_instances)
    : element_bytes(challenge_bytes(circuit.field)) {
  constexpr unsigned min_row_variables = 3;
  constexpr unsigned max_row_variables = 5;
  with_fields(circuit.field, [&]<class Base, class F>() {
    if constexpr (ChallengeTraits<F>::serves_users) {
      log_degree = ChallengeTraits<F>::log_degree;
      const unsigned packed = std::max(circuit.layers.front().log_inputs + log_instances,
                                       log_degree + min_row_variables + commitment::min_log_columns) -
                              log_degree;
      const unsigned row_variables = std::min(packed - commitment::min_log_columns, max_row_variables);
      plan = commitment::make_plan(CodeOf<F>::field_bits, required_security_bits, 1U << row_variables,
                                   row_variables, packed - row_variables);
    }
  });
}

// Each level has its leaves and two hashes for each. The sumcheck's tables and the twiddles come to six
// elements for each column.
std::size_t InputPlan::working_bytes() const {
  std::size_t bytes = 6 * element_bytes << log_columns();
  for (const commitment::Level& level : plan.levels)
    bytes += level.leaves() * (level.rows * element_bytes + 2 * sizeof(Hash));
  return bytes;
}

// Two claims' sums come first, and the transcript's state last.
std::size_t InputPlan::max_opening_bytes() const {
  return (2 * element_bytes << log_degree) + commitment::max_opening_bytes(plan, element_bytes) +
         sizeof(Hash);
}

}  // namespace proofmill::gkr
