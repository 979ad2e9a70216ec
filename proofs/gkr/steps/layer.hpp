#pragma once

// The proof of one layer, as steps for an executor: the CPU, a host that queues kernels, or one block of a
// card. It is the GKR protocol, run on many instances at once.
//
// V is the multilinear extension of the layer's inputs, and V' that of its outputs. The layer starts from a
// claim about the sum of G(z)·eq(t, n)·V'(z, n) over the outputs z and the instances n, where G weights the
// outputs and t is a random point. Three sumchecks follow:
//
//   1. The one over n ends in a new point t'. What is left is a claim about the one instance V(·, t').
//   2. The one over a gate's left input x ends in a claim about V(rx, t').
//   3. The one over a product's right input y ends in a claim about V(ry, t').
//
// The next layer combines the two claims with G = eq(rx, ·) + mix·eq(ry, ·), for a random `mix`. A layer with
// no products needs no third sumcheck, and a linear layer needs no first one either. The verifier subtracts
// the constants and the public inputs from the claim by itself.

#include "proofs/gkr/steps/elementwise.hpp"
#include "proofs/gkr/steps/instance_rounds.hpp"
#include "proofs/gkr/steps/matrix_sums.hpp"
#include "proofs/gkr/steps/rounds.hpp"
#include "proofs/gkr/steps/rows.hpp"

namespace proofmill::gkr {

PM_EITHER_SIDE
template <class Value, class Executor, class F>
PM_INLINE void evaluate_in(Executor& executor, const ProofMemory<F>& run, const LayerView& layer) {
  const Level<Value> outputs =
      layer.is_last ? level_at<Value>(run.table) : run.template level<Value>(layer.offsets.outputs);
  executor.sum_rows(Evaluation<Value>{{outputs, layer.log_outputs, run.log_instances, layer.long_outputs},
                                      layer.products,
                                      layer.sums,
                                      layer.powers,
                                      layer.constants,
                                      layer.publics,
                                      run.template coefficients_in<Value>(),
                                      run.template level<Value>(layer.offsets.inputs),
                                      run.template publics_in<Value>()});
}

PM_EITHER_SIDE
template <class Executor, class F>
PM_INLINE void evaluate_layer(Executor& executor, const ProofMemory<F>& run, const LayerView& layer) {
  using Base = BaseOf<F>;
  if constexpr (!std::is_same_v<Base, F>) {
    if (!layer.is_wide) return evaluate_in<Base>(executor, run, layer);
    if (layer.offsets.written_inputs != layer.offsets.inputs) {
      executor.for_each(Widen<Level<Base>, F>{run.template level<Base>(layer.offsets.written_inputs),
                                              run.template level<F>(layer.offsets.inputs),
                                              1U << (layer.log_inputs + run.log_instances)});
    }
  }
  evaluate_in<F>(executor, run, layer);
}

/// One round over the instances, which binds their bit number `bit`, and the fold that follows it.
PM_EITHER_SIDE
template <class Value, class Executor, class F>
PM_INLINE void run_instance_round(Executor& executor, const ProofMemory<F>& run, const NonlinearGates& gates,
                                  const SlotValues<Value>& source, F* linear, std::uint32_t bit,
                                  F*& messages) {
  const RoundEnd<F> end{messages, run.left_point + bit, run.control};
  const F* const weights = run.instance_eq + (1U << bit);
  if (gates.products == gates.count) {
    executor.round(InstanceRound<Value, F, 2>{source, gates, run.gate_weights, linear, weights, bit, end});
    messages += 2;
  } else if constexpr (ChallengeTraits<F>::has_powers) {
    executor.round(InstanceRound<Value, F, 5>{source, gates, run.gate_weights, linear, weights, bit, end});
    messages += 5;
  }
  if (bit == 0) return;
  executor.for_packs(InstanceFold<Value, F>{
      source, {run.folded, nullptr, run.log_instances - 1}, gates.slots, linear, bit, end.challenge});
}

/// Runs the first sumcheck if the layer needs it, and returns V(·, t').
PM_EITHER_SIDE
template <class Value, class Executor, class F>
PM_INLINE const F* bind_instances(Executor& executor, const ProofMemory<F>& run, const LayerView& layer,
                                  const WireTable<F>& linear_gates, F*& messages) {
  const Level<Value> level = run.template level<Value>(layer.offsets.inputs);
  if constexpr (std::is_same_v<Value, F>) {
    if (run.log_instances == 0) return level;
  }
  if constexpr (ChallengeTraits<F>::serves_users) {
    executor.begin(Phase::instances);
    if (run.log_instances > 0 && layer.nonlinear.count > 0) {
      executor.sum_rows(linear_gates);
      executor.for_each(
          GateWeights<F>{layer.nonlinear, run.coefficients, linear_gates.output_weights, run.gate_weights});
      F* const linear = sum_columns<Value, F>(executor, level, {run.table}, layer.log_inputs,
                                              run.log_instances, run.column_sums);
      std::uint32_t bit = run.log_instances - 1;
      const SlotValues<F> folded{run.folded, nullptr, bit};
      run_instance_round(executor, run, layer.nonlinear,
                         SlotValues<Value>{level, layer.nonlinear.wires, bit + 1}, linear, bit, messages);
      PM_NO_UNROLL
      while (bit-- > 0) run_instance_round(executor, run, layer.nonlinear, folded, linear, bit, messages);
      executor.fill(InstanceEq<F>{run.left_point, run.log_instances, run.instance_eq});
    }
    executor.collapse(Collapse<Value, F>{level, run.instance_eq + (1U << run.log_instances), layer.log_inputs,
                                         run.log_instances, run.collapsed});
    executor.begin(Phase::tables);
  }
  return run.collapsed;
}

PM_EITHER_SIDE
template <class Executor, class F>
PM_INLINE void prove_layer(Executor& executor, const ProofMemory<F>& run, const LayerView& layer) {
  F* messages = run.messages + layer.first_message + layer.first_message_step * run.log_instances;
  F* const left_wires = run.left_point + run.log_instances;

  executor.begin(Phase::tables);
  const WireEq<F> outputs{left_wires,   nullptr,           layer.has_two_claims ? run.right_point : nullptr,
                          run.mix,      layer.log_outputs, run.log_whole_eq,
                          run.output_eq};
  executor.fill(outputs);
  const auto table_of = [&](F* table, LongRows long_rows, const Gates& products, const Gates& singles,
                            const Weights<F>& others) {
    return WireTable<F>{{table, layer.log_inputs, 0, long_rows},
                        products,
                        singles,
                        run.coefficients,
                        outputs.weights(),
                        others};
  };
  const WireTable<F> linear_gates = table_of(run.table, layer.long_lefts, {}, layer.sums_by_input, {});
  const F* const values = layer.is_wide
                              ? bind_instances<F>(executor, run, layer, linear_gates, messages)
                              : bind_instances<BaseOf<F>>(executor, run, layer, linear_gates, messages);

  executor.sum_rows(
      table_of(run.table, layer.long_lefts, layer.products_by_left, layer.sums_by_input, {values}));
  if (!layer.powers.empty())
    executor.sum_rows(table_of(run.powers, layer.long_lefts, {}, layer.powers_by_input, {}));
  executor.begin(Phase::sumcheck);
  const Sumcheck<F> left{values,           run.folded, run.table, layer.powers.empty() ? nullptr : run.powers,
                         layer.log_inputs, left_wires, run.mix,   messages,
                         run.control};
  executor.sumcheck(left);
  if (layer.products.empty()) return;

  executor.begin(Phase::tables);
  const WireEq<F> lefts{left_wires,       left.final_value(), nullptr,     nullptr,
                        layer.log_inputs, run.log_whole_eq,   run.input_eq};
  executor.fill(lefts);
  executor.sum_rows(table_of(run.table, layer.long_rights, layer.products_by_right, {}, lefts.weights()));
  executor.begin(Phase::sumcheck);
  executor.sumcheck(Sumcheck<F>{values, run.folded, run.table, nullptr, layer.log_inputs, run.right_point,
                                run.mix, left.final_value() + 1, run.control});
}

}  // namespace proofmill::gkr
