#pragma once

// Steps that fill a table with a sum of gates for each wire and instance. Each step has a `target` table. Its
// `sum<Lanes>(row, instance, subset)` computes the row's entries for one pack of instances, starting at
// `instance`.

#include "proofs/gkr/steps/eq.hpp"
#include "proofs/gkr/steps/views.hpp"

namespace proofmill::gkr {

/// Which of a row's gates of each kind to take: numbers skip, skip + step, … below `limit`.
struct GateSubset {
  std::uint32_t skip = 0;
  std::uint32_t step = 1;
  std::uint32_t limit = 0xffffffff;
};

struct GateRange {
  std::uint32_t begin;
  std::uint32_t end;
};

PM_INLINE GateRange gates_in(const Gates& gates, std::uint32_t row, const GateSubset& subset) {
  if (gates.empty()) return {0, 0};
  const std::uint32_t start = gates.starts[row];
  const std::uint32_t length = gates.starts[row + 1] - start;
  return {start + subset.skip, start + (length < subset.limit ? length : subset.limit)};
}

/// `term` times the gate's coefficient.
template <class Lanes, class Term, class Value>
PM_INLINE Term scaled(const Term& term, const Gates& gates, std::uint32_t gate, const Value* coefficients) {
  const std::uint32_t index = gates.coefficients == nullptr ? 0 : gates.coefficients[gate];
  return index == 0 ? term : times(term, Lanes::splat(coefficients[index]));
}

template <class T>
struct RowTarget {
  Level<T> table;
  std::uint32_t log_rows;
  std::uint32_t log_instances;
  LongRows long_rows;

  [[nodiscard]] PM_INLINE std::uint32_t size() const { return 1U << (log_rows + log_instances); }
  [[nodiscard]] PM_INLINE std::uint32_t instance_of(std::uint32_t i) const {
    return i & ((1U << log_instances) - 1);
  }
};

/// Computes a layer's outputs from its inputs.
template <class Value>
struct Evaluation {
  using Entry = Value;

  RowTarget<Value> target;
  Gates products, sums, powers, constants, publics;
  const Value* coefficients;
  Level<Value> inputs;
  Level<Value> public_inputs;

  template <class Lanes>
  [[nodiscard]] PM_INLINE Pack<Lanes, Value> sum(std::uint32_t row, std::uint32_t instance,
                                                 const GateSubset& subset) const {
    const Level<Value> in = inputs + instance;
    const std::uint32_t shift = target.log_instances;
    Pack<Lanes, Value> total{};
    PM_NO_UNROLL
    for (auto [g, end] = gates_in(products, row, subset); g < end; g += subset.step) {
      const auto product = times(Lanes::load(in + (products.first[g] << shift)),
                                 Lanes::load(in + (products.second[g] << shift)));
      total = total + scaled<Lanes>(product, products, g, coefficients);
    }
    PM_NO_UNROLL
    for (auto [g, end] = gates_in(sums, row, subset); g < end; g += subset.step) {
      total = total + scaled<Lanes>(Lanes::load(in + (sums.first[g] << shift)), sums, g, coefficients);
    }
    PM_NO_UNROLL
    for (auto [g, end] = gates_in(powers, row, subset); g < end; g += subset.step) {
      const auto power = fifth_power(Lanes::load(in + (powers.first[g] << shift)));
      total = total + scaled<Lanes>(power, powers, g, coefficients);
    }
    PM_NO_UNROLL
    for (auto [g, end] = gates_in(constants, row, subset); g < end; g += subset.step) {
      const std::uint32_t index = constants.coefficients == nullptr ? 0 : constants.coefficients[g];
      total = total + Lanes::splat(coefficients[index]);
    }
    PM_NO_UNROLL
    for (auto [g, end] = gates_in(publics, row, subset); g < end; g += subset.step) {
      total = total + Lanes::load(public_inputs + instance + (publics.first[g] << shift));
    }
    return total;
  }
};

/// The table of a sumcheck over the wires. For wire x, it is the sum of G(z)·c over the gates z += c·(x
/// alone), and of G(z)·c·U(y) over the products of x and y. G is `output_weights`, and U is `other_weights`.
template <class F>
struct WireTable {
  using Entry = F;

  RowTarget<F> target;
  Gates products, singles;
  const F* coefficients;
  Weights<F> output_weights;
  Weights<F> other_weights;

  template <class Lanes>
  [[nodiscard]] PM_INLINE F sum(std::uint32_t row, std::uint32_t /*instance*/,
                                const GateSubset& subset) const {
    F total{};
    PM_NO_UNROLL
    for (auto [g, end] = gates_in(singles, row, subset); g < end; g += subset.step)
      total = total + scaled<OneLane>(output_weights[singles.first[g]], singles, g, coefficients);
    PM_NO_UNROLL
    for (auto [g, end] = gates_in(products, row, subset); g < end; g += subset.step) {
      const F weight = times(output_weights[products.first[g]], other_weights[products.second[g]]);
      total = total + scaled<OneLane>(weight, products, g, coefficients);
    }
    return total;
  }
};

}  // namespace proofmill::gkr
