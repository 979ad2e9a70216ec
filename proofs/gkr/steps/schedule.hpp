#pragma once

// The proof of a whole part, as a sequence of steps for an executor. The host needs results only to start the
// transcript, after the circuit's evaluation, and in the opening. So it queues all of a card's sumchecks
// without waiting.

#include "base/assert.hpp"
#include "proofs/gkr/part.hpp"
#include "proofs/gkr/prover.hpp"
#include "proofs/gkr/steps/input_opener.hpp"
#include "proofs/gkr/steps/layer.hpp"
#include "proofs/gkr/steps/workspace.hpp"

namespace proofmill::gkr {

/// An Executor runs the steps of layer.hpp. It also has
///   upload, download, clear          for its memory; `download` waits for all earlier steps
///   evaluate_layers, prove_layers    for all the layers, from the first and from the last
///   commit(plan, table)              gives the root, and readies `commitment_device()`
///   start_opening(log_columns)       gives that device's tables of values and of weights, to be filled
template <class F, class Executor>
class Schedule {
  using Base = BaseOf<F>;

 public:
  /// `coefficients` is the circuit's table of coefficients, and `workspace` has the size that WorkspacePlan
  /// gives. Both are in the executor's memory.
  Schedule(Executor& executor, const Circuit& circuit, const void* coefficients, const Instances& instances,
           const Tuning& tuning, std::byte* workspace)
      : executor_(&executor),
        circuit_(&circuit),
        instances_(instances),
        plan_(circuit, instances.count, instances.private_values, tuning),
        workspace_(workspace),
        run_{log_part_instances(circuit, instances.count),
             tuning.log_whole_eq,
             at<ProofState>(plan_.control),
             static_cast<const Base*>(coefficients),
             at(plan_.coefficients),
             workspace + plan_.levels,
             workspace + plan_.narrow_publics,
             at(plan_.publics),
             at(plan_.table),
             at(plan_.powers),
             at(plan_.folded),
             at(plan_.collapsed),
             at(plan_.gate_weights),
             at(plan_.column_sums),
             at(plan_.instance_eq),
             at(plan_.output_eq),
             at(plan_.input_eq),
             at(plan_.points),
             at(plan_.points) + max_log_width,
             at(plan_.points) + 2 * max_log_width,
             at(plan_.messages)} {}

  /// `part` is on the host, and has room for PartSize::max_bytes(). It fills in no times.
  [[nodiscard]] PartOutcome run(std::span<std::byte> part) {
    const PartSize size = part_size(*circuit_, instances_.count);
    bind_inputs(part.first(sizeof(PartHead)));
    evaluate(size.output_bytes);
    executor_->for_each(
        AbsorbRoot{tree_hash_of(workspace_ + plan_.outputs, size.output_bytes), run_.control});
    executor_->begin(Phase::download);
    executor_->download(part.subspan(sizeof(PartHead), size.output_bytes), workspace_ + plan_.outputs);
    if (const auto unsatisfied = read(run_.control).unsatisfied()) return {.unsatisfied = unsatisfied};

    executor_->begin(Phase::tables);
    executor_->for_each(DrawChallenges<F>{run_.control, run_.left_point,
                                          run_.log_instances + circuit_->layers.back().log_outputs});
    executor_->fill(InstanceEq<F>{run_.left_point, run_.log_instances, run_.instance_eq});
    executor_->prove_layers(run_);
    executor_->begin(Phase::download);
    executor_->download(part.subspan(size.messages_start(), size.message_bytes), run_.messages);

    const Bytes opening = open_inputs();
    PM_ASSERT(opening.size() <= size.max_opening_bytes);
    std::ranges::copy(opening, part.data() + size.opening_start());
    return {.bytes = size.opening_start() + opening.size()};
  }

 private:
  template <class T = F>
  [[nodiscard]] T* at(std::size_t offset) const {
    return reinterpret_cast<T*>(workspace_ + offset);
  }

  template <class T>
  [[nodiscard]] T read(const T* from) {
    T value{};
    executor_->download(std::as_writable_bytes(std::span(&value, 1)), from);
    return value;
  }

  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(instances_.count); }

  /// Hashes and commits to the inputs, and starts the transcript.
  void bind_inputs(std::span<std::byte> head_bytes) {
    executor_->begin(Phase::upload);
    const std::size_t bytes = instances_.bytes.size();
    if (bytes % 4 != 0) executor_->clear(workspace_ + plan_.table + bytes / 4 * 4, 4);
    executor_->upload(run_.table, instances_.bytes);
    const Hash* const inputs_hash = tree_hash_of(run_.table, bytes);
    executor_->begin(plan_.input_plan ? Phase::commit : Phase::evaluate);
    const unsigned log_wires = plan_.input_plan ? plan_.input_plan->variables() - run_.log_instances
                                                : circuit_->layers[0].log_inputs;
    unpack(0, instances_.private_values, level_at<Base>(workspace_ + plan_.inputs), 1U << log_wires);
    unpack(instances_.private_values, circuit_->public_inputs, run_.template publics_in<Base>(),
           circuit_->public_inputs);

    const Hash publics_hash = tree_hash(public_values(*circuit_, instances_));
    PartHead head{.private_values = instances_.private_values};
    if constexpr (ChallengeTraits<F>::serves_users) {
      if (plan_.input_plan) head.root = executor_->commit(plan_.input_plan->plan, at(plan_.inputs));
    }
    head.inputs_hash = read(inputs_hash);
    std::ranges::copy(std::as_bytes(std::span(&head, 1)), head_bytes.begin());
    const ProofState control{initial_transcript(*circuit_, instances_.count, publics_hash, head)};
    executor_->upload(run_.control, std::as_bytes(std::span(&control, 1)));
  }

  [[nodiscard]] const Hash* tree_hash_of(const void* data, std::size_t bytes) {
    executor_->begin(Phase::hash);
    HashChunks level{static_cast<const std::uint32_t*>(data), (bytes + 3) / 4, at<Hash>(plan_.hashes)};
    executor_->for_each(level);
    while (level.size() > 1) {
      level = {reinterpret_cast<const std::uint32_t*>(level.hashes), level.size() * sizeof(Hash) / 4,
               level.hashes + level.size()};
      executor_->for_each(level);
    }
    return level.hashes;
  }

  /// Unpacks `values` inputs of each instance into `level`, starting at input number `first`.
  void unpack(std::uint32_t first, std::uint32_t values, Level<Base> level, std::uint32_t rows) {
    executor_->for_each(Unpack<Base>{workspace_ + plan_.table + first * sizeof(Base),
                                     instances_.bytes.size() / instances_.count, count(), values, level, rows,
                                     run_.log_instances});
  }

  template <class Value>
  void pack_outputs() {
    executor_->for_each(PackOutputs<Value>{level_at<Value>(run_.table), circuit_->outputs,
                                           circuit_->zero_outputs, count(), run_.log_instances,
                                           at<Value>(plan_.outputs), run_.control});
  }

  void evaluate(std::size_t output_bytes) {
    executor_->begin(Phase::evaluate);
    const std::uint32_t fixed = circuit_->fixed_coefficients();
    const bool has_random = circuit_->random_coefficients > 0;
    executor_->for_each(Widen<const Base*, F>{run_.narrow_coefficients, run_.coefficients, fixed});
    executor_->for_each(
        DrawChallenges<F>{run_.control, run_.coefficients + fixed, circuit_->random_coefficients});
    if (has_random && !std::is_same_v<Base, F>) {
      executor_->for_each(Widen<Level<Base>, F>{run_.template publics_in<Base>(), run_.publics,
                                                circuit_->public_inputs << run_.log_instances});
    }
    executor_->evaluate_layers(run_);
    if (sizeof(Base) < 4 && output_bytes > 0)
      executor_->clear(workspace_ + plan_.outputs + output_bytes - 4, 4);
    has_random ? pack_outputs<F>() : pack_outputs<Base>();
  }

  [[nodiscard]] Bytes open_inputs() {
    if constexpr (ChallengeTraits<F>::serves_users) {
      if (!plan_.input_plan) return {};
      executor_->begin(Phase::open);
      const auto coordinates = [&](std::size_t first, std::size_t taken) {
        std::vector<F> point(taken);
        if (taken > 0) executor_->download(std::as_writable_bytes(std::span(point)), run_.left_point + first);
        return point;
      };
      const Layer& layer = circuit_->layers.front();
      const InputPoints<F> points{coordinates(0, run_.log_instances),
                                  coordinates(run_.log_instances, layer.log_inputs),
                                  coordinates(max_log_width, layer.products.empty() ? 0 : layer.log_inputs)};
      StepOpener<F, Executor> opener(*executor_, run_, *plan_.input_plan,
                                     level_at<Base>(workspace_ + plan_.inputs), at(plan_.opening));
      return prove_input_opening(opener, *plan_.input_plan, read(run_.control).transcript, points);
    } else {
      return {};
    }
  }

  Executor* executor_;
  const Circuit* circuit_;
  Instances instances_;
  WorkspacePlan plan_;
  std::byte* workspace_;
  ProofMemory<F> run_;
};

}  // namespace proofmill::gkr
