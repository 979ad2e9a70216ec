#pragma once

// One layer of a proof, as steps for a machine: the CPU, a host that queues kernels, or one block of a card.
//
// The layer starts from a claim about the sum of G(z)·eq(t, n)·V'(z, n) over its outputs z and the instances
// n. The first sumcheck, over the left input x and n, ends in V(rx, t') at a new point t'. The second, over
// the right input y alone, ends in V(ry, t'). The next layer's G is eq(rx, ·) + mix·eq(ry, ·). A layer with
// no products needs no second sumcheck, and a linear one needs no rounds over the instances either. Constants
// and public inputs are the verifier's to subtract.

#include "proofs/gkr/steps/rounds.hpp"
#include "proofs/gkr/steps/rows.hpp"

namespace proofmill::gkr {

PM_EITHER_SIDE
template <class Value, class Machine, class F>
PM_INLINE void evaluate_layer(Machine& machine, const Run<F>& run, const LayerView& layer) {
  Value* const outputs = layer.writes_to_table ? reinterpret_cast<Value*>(run.table)
                                               : run.template level<Value>(layer.output_offset);
  machine.sum_rows(Evaluation<Value>{{outputs, layer.log_outputs, run.log_instances, layer.long_outputs},
                                     layer.products,
                                     layer.sums,
                                     layer.powers,
                                     layer.constants,
                                     layer.publics,
                                     run.template coefficients_in<Value>(),
                                     run.template level<Value>(layer.input_offset),
                                     run.template publics_in<Value>()});
}

/// A sumcheck of the table against the level at the instances' point.
PM_EITHER_SIDE
template <class Value, class Machine, class F>
PM_INLINE void sumcheck_over_wires(Machine& machine, const Run<F>& run, const Value* level,
                                   std::uint32_t log_wires, F* point, F* messages) {
  if (run.log_instances == 0) {
    machine.begin(Phase::sumcheck);
    machine.sumcheck(Sumcheck<Value, F>{level, run.folded, run.table, nullptr, log_wires, 0, run.instance_eq,
                                        point, run.mix, messages, run.control});
    return;
  }
  machine.collapse(Collapse<Value, F>{level, run.instance_eq + (1U << run.log_instances), log_wires,
                                      run.log_instances, run.collapsed});
  machine.begin(Phase::sumcheck);
  machine.sumcheck(Sumcheck<F, F>{run.collapsed, run.folded, run.table, nullptr, log_wires, 0,
                                  run.instance_eq, point, run.mix, messages, run.control});
}

PM_EITHER_SIDE
template <class Value, class Machine, class F>
PM_INLINE void prove_layer(Machine& machine, const Run<F>& run, const LayerView& layer) {
  const Value* const level = run.template level<Value>(layer.input_offset);
  const auto* const coefficients = run.template coefficients_in<Value>();
  F* const messages = run.messages + layer.first_message + layer.first_message_step * run.log_instances;
  F* const left_wires = run.left_point + run.log_instances;
  const bool is_linear = layer.products.empty() && layer.powers.empty();

  machine.begin(Phase::tables);
  const WireEq<F> outputs{left_wires,   nullptr,           layer.has_two_claims ? run.right_point : nullptr,
                          run.mix,      layer.log_outputs, run.log_whole_eq,
                          run.output_eq};
  machine.fill(outputs);
  LeftTable<Value, F> left{{run.table, layer.log_inputs, is_linear ? 0 : run.log_instances, layer.long_lefts},
                           layer.products_by_left,
                           layer.sums_by_input,
                           coefficients,
                           level,
                           outputs.weights()};
  machine.sum_rows(left);
  if (is_linear) {
    sumcheck_over_wires(machine, run, level, layer.log_inputs, left_wires, messages);
    return;
  }
  if (!layer.powers.empty()) {
    left.target.table = run.powers;
    left.products = {};
    left.singles = layer.powers_by_input;
    machine.sum_rows(left);
  }

  machine.begin(Phase::sumcheck);
  const Sumcheck<Value, F> first{level,
                                 run.folded,
                                 run.table,
                                 layer.powers.empty() ? nullptr : run.powers,
                                 layer.log_inputs + run.log_instances,
                                 run.log_instances,
                                 run.instance_eq,
                                 run.left_point,
                                 run.mix,
                                 messages,
                                 run.control};
  machine.sumcheck(first);

  machine.begin(Phase::tables);
  if (run.log_instances > 0) machine.fill(InstanceEq<F>{run.left_point, run.log_instances, run.instance_eq});
  if (layer.products.empty()) return;
  const WireEq<F> lefts{left_wires,       first.final_value(), nullptr,     nullptr,
                        layer.log_inputs, run.log_whole_eq,    run.input_eq};
  machine.fill(lefts);
  machine.sum_rows(RightTable<Value, F>{{run.table, layer.log_inputs, 0, layer.long_rights},
                                        layer.products_by_right,
                                        coefficients,
                                        outputs.weights(),
                                        lefts.weights()});
  sumcheck_over_wires(machine, run, level, layer.log_inputs, run.right_point, first.final_value() + 1);
}

}  // namespace proofmill::gkr
