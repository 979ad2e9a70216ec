#include "proofs/gkr/soundness.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "proofs/gkr/field_traits.hpp"
#include "proofs/gkr/input_plan.hpp"
#include "proofs/gkr/part.hpp"

namespace proofmill::gkr {
namespace {

// Circuit::random_degree is no bound once it has stopped growing.
constexpr unsigned log_max_known_degree = 31;

unsigned challenge_bits(FieldId field) {
  return with_fields(field, []<class Base, class F>() { return ChallengeTraits<F>::bits; });
}

}  // namespace

// A polynomial that is not zero, of total degree D, must vanish at the challenges. Those are the random
// coefficients, the point on the outputs, a sumcheck's challenge, and the ring switch's challenges.
double security_bits(const Circuit& circuit, std::uint64_t instances) {
  if (circuit.random_degree > 1U << log_max_known_degree) return 0;
  constexpr unsigned max_round_degree = 6;
  constexpr unsigned max_switch_degree = 8;
  const unsigned log_instances = log_part_instances(circuit, instances);
  commitment::Soundness soundness;
  if (has_commitment(circuit.field)) soundness = soundness_of(InputPlan(circuit, log_instances).plan);
  const std::uint32_t degree =
      std::max({circuit.random_degree, circuit.layers.back().log_outputs + log_instances, max_round_degree,
                max_switch_degree});
  soundness.add_field_round(degree, challenge_bits(circuit.field), 0);
  return soundness.bits;
}

void require_sound(const Circuit& circuit, const std::string& name) {
  const std::uint32_t most = std::uint32_t{1}
                             << std::min(challenge_bits(circuit.field) - required_security_bits,
                                         log_max_known_degree);
  if (circuit.random_degree <= most) return;
  throw bad_input(
      fmt::format("the outputs of {} may have a degree of {} or more in its random coefficients, and proofs "
                  "over {} keep {} bits of security only up to {}",
                  name, format_count(circuit.random_degree), field_name(circuit.field),
                  required_security_bits, format_count(most)),
      "split its lookups into smaller ones, each with random values of its own");
}

}  // namespace proofmill::gkr
