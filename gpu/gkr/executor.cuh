#pragma once

// Turns the steps of a proof into kernel launches. The tests link both this and an emulation of it, so this
// file and the files with device code use anonymous namespaces.

#include <algorithm>

#include "gpu/commitment/device.cuh"
#include "gpu/gkr/kernels.cuh"
#include "gpu/gkr/resident.hpp"
#include "proofs/gkr/steps/schedule.hpp"

namespace proofmill::gkr::card {
namespace {

using commitment::card::blocks_for;
using commitment::card::launch;
using commitment::card::Queue;

template <class F>
class CardExecutor {
 public:
  /// It takes memory of its own from `arena`.
  CardExecutor(Queue& queue, const ResidentCircuit& resident, gpu::Arena& arena)
      : queue_(&queue),
        resident_(&resident),
        tuning_(resident.tuning),
        arena_(&arena),
        block_sums_(arena.take(block_sums_bytes)) {}

  void begin(Phase phase) { queue_->begin(phase_name(phase)); }
  void upload(void* to, std::span<const std::byte> bytes) { queue_->upload(to, bytes); }
  void download(std::span<std::byte> to, const void* from) { queue_->download(to, from); }
  void clear(void* memory, std::size_t bytes) { queue_->clear(memory, bytes); }

  template <class Step>
  void for_each(const Step& step) {
    if (step.size() > 0) launch(*queue_, each_kernel<Step>, {blocks_for(step.size())}, step);
  }

  template <class Step>
  void for_packs(const Step& step) {
    for_each(step);
  }

  template <class Step>
  void fill(const Step& step) {
    for_each(step);
  }

  template <class Step>
  void sum_rows(const Step& step) {
    if constexpr (std::is_same_v<Step, Evaluation<M31>> && ChallengeTraits<F>::serves_users) {
      if (step.target.log_instances >= 2) return sum_rows_with<FourLanes>(step);
    }
    sum_rows_with<NarrowestLanes<typename Step::Entry>>(step);
  }

  template <class Step>
  void collapse(const Step& step) {
    const std::uint32_t threads = collapse_lanes(step.log_columns) << (step.log_rows - log_collapsed_rows);
    launch(*queue_, collapse_kernel<Step>, {blocks_for(threads)}, step);
  }

  void sumcheck(const Sumcheck<F>& step) {
    std::uint32_t index = 0;
    for (; step.log_size - index > tuning_.log_block_work; ++index) step.run_round(*this, index);
    run_in_block({step, index});
  }

  // Summing over a block costs about as much as one pair. So once there are 512 blocks, which fill a large
  // card, each thread takes up to eight pairs before more blocks are added.
  template <class Step>
  void round(const Step& step) {
    using Sums = typename Step::template Sums<>;
    const std::size_t most = blocks_for(step.items());
    std::size_t blocks = std::min({most, std::max<std::size_t>(512, most * step.gates_in_item() / 8),
                                   std::size_t{1} << tuning_.log_round_blocks});
    // BN254's blocks run so long that a last wave which is partly empty costs 1%.
    const std::size_t whole_waves = commitment::card::looping_blocks(*queue_, step.items());
    if (has_long_product<F> && blocks > whole_waves) blocks -= blocks % whole_waves;
    launch(*queue_, round_kernel<Step, Sums>, {blocks}, step, reinterpret_cast<Sums*>(block_sums_));
  }

  void evaluate_layers(const ProofMemory<F>& run) {
    const std::size_t end = resident_->views.size();
    for (std::size_t begin = 0; begin < end;) {
      std::uint32_t small = 0;
      while (begin + small < end && resident_->is_small(begin + small, run.log_instances)) ++small;
      if (small == 0) {
        evaluate_layer(*this, run, resident_->views[begin++]);
        continue;
      }
      run_in_block({.run = run, .layers = resident_->card_views + begin, .to_evaluate = small});
      begin += small;
    }
  }

  void prove_layers(const ProofMemory<F>& run) {
    for (std::size_t end = resident_->views.size(); end > 0;) {
      std::uint32_t small = 0;
      while (small < end && resident_->is_small(end - small - 1, run.log_instances)) ++small;
      if (small == 0) {
        prove_layer(*this, run, resident_->views[--end]);
        continue;
      }
      end -= small;
      begin(Phase::sumcheck);
      run_in_block({.run = run, .layers = resident_->card_views + end, .to_prove = small});
    }
  }

  [[nodiscard]] commitment::Digest commit(const commitment::Plan& plan, const F* table) {
    device_ = std::make_unique<commitment::card::CommitmentOnCard<F>>(*queue_);
    return commitment_device().commit_message(table, {plan.levels, *arena_});
  }

  [[nodiscard]] auto& commitment_device() {
    return static_cast<commitment::card::CommitmentOnCard<F>&>(*device_);
  }

  [[nodiscard]] std::pair<F*, F*> start_opening(unsigned /*log_columns*/) {
    const auto& tables = commitment_device().start_opening();
    return {tables[0], tables[1]};
  }

 private:
  static constexpr std::uint32_t max_tail_blocks = 4096;

  template <class Lanes, class Step>
  void sum_rows_with(const Step& step) {
    launch(*queue_, row_heads_kernel<Lanes, Step>, {blocks_for(step.target.size() / Lanes::width)}, step,
           tuning_.long_row);
    const std::uint32_t packs = (step.target.long_rows.count << step.target.log_instances) / Lanes::width;
    if (packs > 0)
      launch(*queue_, row_tails_kernel<Lanes, Step>, {std::min(packs, max_tail_blocks)}, step,
             tuning_.long_row);
  }

  void run_in_block(BlockTask<F> task) {
    task.long_row = tuning_.long_row;
    launch(*queue_, block_kernel<F>, {1}, task);
  }

  Queue* queue_;
  const ResidentCircuit* resident_;
  Tuning tuning_;
  gpu::Arena* arena_;
  std::byte* block_sums_;
  std::unique_ptr<commitment::Device<F>> device_;
};

/// `arena` is card memory of the size that `workspace_bytes` gives. The instances and `part` are in host
/// memory.
template <class F>
PartOutcome run_part(Queue& queue, const ResidentCircuit& resident, const Instances& instances,
                     gpu::Arena arena, std::span<std::byte> part) {
  const Circuit& circuit = *resident.circuit;
  std::byte* const workspace =
      arena.take(WorkspacePlan(circuit, instances.count, instances.private_values, resident.tuning).bytes);
  CardExecutor<F> executor(queue, resident, arena);
  return Schedule<F, CardExecutor<F>>(executor, circuit, resident.coefficients, instances, resident.tuning,
                                      workspace)
      .run(part);
}

}  // namespace
}  // namespace proofmill::gkr::card
