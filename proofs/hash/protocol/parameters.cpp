#include "proofs/hash/protocol/parameters.hpp"

#include <array>

#include "base/assert.hpp"
#include "proofs/commitment/binary_code.hpp"

namespace proofmill::hash {
namespace {

constexpr unsigned target_bits = 128;
constexpr unsigned field_bits = commitment::BinaryCode::field_bits;

/// A step lets a false claim through only if its challenges are a root of a polynomial of this degree.
struct StepDegree {
  unsigned Parameters::Grinding::* grinding_bits;
  std::uint64_t degree;
};

std::array<StepDegree, 8> step_degrees(const Parameters& parameters) {
  using Grinding = Parameters::Grinding;
  return {{{&Grinding::zerocheck_point, parameters.drawn_coordinates()},
           {&Grinding::univariate_round, 127},
           {&Grinding::word_round, 2},
           // The last leaf of a tree has the factor τ^(2n), and one β.
           {&Grinding::links, 2 * std::uint64_t{parameters.instances} + 1},
           {&Grinding::instance_round, 3},
           {&Grinding::lincheck, 1},
           {&Grinding::element_round, 2},
           {&Grinding::ring_switch, 7}}};
}

}  // namespace

Parameters parameters_for(Circuit circuit, std::uint64_t instances) {
  PM_ASSERT(instances >= 1 && instances <= std::uint64_t{1} << max_instance_variables);
  const CircuitShape shape = shape_of(circuit);
  const unsigned variables = instance_variables(instances);
  Parameters parameters{circuit,
                        shape,
                        static_cast<std::uint32_t>(instances),
                        variables,
                        commitment::make_plan(field_bits, target_bits, shape.rows, row_variables,
                                              shape.log_columns + variables),
                        {}};
  for (const StepDegree& step : step_degrees(parameters)) {
    parameters.grinding.*step.grinding_bits =
        commitment::grinding_bits_for(step.degree, field_bits, target_bits);
  }
  return parameters;
}

commitment::Soundness soundness_of(const Parameters& parameters) {
  commitment::Soundness soundness = commitment::soundness_of(parameters.plan);
  for (const StepDegree& step : step_degrees(parameters)) {
    soundness.add_field_round(static_cast<double>(step.degree), field_bits,
                              parameters.grinding.*step.grinding_bits);
  }
  return soundness;
}

}  // namespace proofmill::hash
