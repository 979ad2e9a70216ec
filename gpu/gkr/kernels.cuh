#pragma once

// Each step is written once, for a team of threads: the whole grid in a kernel of its own, or the one block
// that takes a sumcheck's small rounds and runs of small layers with barriers in place of launches.

#include "gpu/gkr/block.cuh"
#include "proofs/gkr/steps/layer.hpp"

namespace proofmill::gkr::card {
namespace {

/// This thread's place among those that share a step. Their number is a multiple of a block's.
struct Team {
  std::uint32_t index;
  std::uint32_t size;

  static __device__ __forceinline__ Team grid() {
    return {blockIdx.x * block_threads + threadIdx.x, gridDim.x * block_threads};
  }
  static __device__ __forceinline__ Team block() { return {threadIdx.x, block_threads}; }
};

template <class Step>
__device__ __forceinline__ void run_each(const Step& step, Team team) {
  PM_NO_UNROLL
  for (std::uint32_t i = team.index; i < step.size(); i += team.size) step.template run<CardPlatform>(i);
}

/// A thread for each entry sums the row's first `long_row` gates of each kind.
template <class Step>
__device__ __forceinline__ void sum_row_heads(const Step& step, std::uint32_t long_row, Team team) {
  PM_NO_UNROLL
  for (std::uint32_t i = team.index; i < step.target.size(); i += team.size) {
    step.target.table[i] = step.template sum<OneLane>(i >> step.target.log_instances,
                                                      step.target.instance_of(i), {0, 1, long_row});
  }
}

/// Then a block for each entry of a long row adds the rest.
template <class Step>
__device__ __forceinline__ void sum_row_tails(const Step& step, std::uint32_t long_row, Team team) {
  const auto& target = step.target;
  PM_NO_UNROLL
  for (std::uint32_t i = team.index / block_threads; i < target.long_rows.count << target.log_instances;
       i += team.size / block_threads) {
    const std::uint32_t row = target.long_rows.rows[i >> target.log_instances];
    const std::uint32_t instance = target.instance_of(i);
    const auto rest =
        sum_block(step.template sum<OneLane>(row, instance, {long_row + threadIdx.x, block_threads}));
    auto& entry = target.table[(row << target.log_instances) + instance];
    if (threadIdx.x == 0) entry = entry + rest;
  }
}

/// A warp collapses one wire, or several if they have fewer instances than it has threads.
PM_INLINE std::uint32_t collapse_lanes(std::uint32_t log_instances) {
  return log_instances < 5 ? 1U << log_instances : warp_threads;
}

template <class Value, class F>
__device__ __forceinline__ void collapse_rows(const Collapse<Value, F>& step, Team team) {
  const std::uint32_t lanes = collapse_lanes(step.log_instances);
  const std::uint32_t threads = lanes << step.log_rows;
  PM_NO_UNROLL
  for (std::uint32_t i = team.index; i / warp_threads * warp_threads < threads; i += team.size) {
    const std::uint32_t row = i / lanes;
    F sum{};
    for (std::uint32_t n = i % lanes; i < threads && (n >> step.log_instances) == 0; n += lanes) {
      sum = sum + times(step.level[(row << step.log_instances) + n], step.weights[n]);
    }
    sum = sum_lanes(sum, lanes);
    if (i < threads && i % lanes == 0) step.collapsed[row] = sum;
  }
}

/// A thread's share of a round. The team's size is a power of two, so a thread meets few weights, usually
/// one, and multiplies by each once.
template <class Lanes, class Step>
__device__ __forceinline__ auto sum_pairs(const Step& step, Team team) {
  using Sums = typename Step::template Sums<>;
  const auto r = step.last_challenge();
  const std::uint32_t period = team.size > step.weight_count ? team.size : step.weight_count;
  Sums total{};
  PM_NO_UNROLL
  for (std::uint32_t column = team.index; column < period && column < step.half; column += team.size) {
    Sums sums{};
    PM_NO_UNROLL
    for (std::uint32_t i = column; i < step.half; i += period) sums = sums + step.template pairs<Lanes>(i, r);
    if (step.weight_count > 1) sums = sums * step.weights[column & (step.weight_count - 1)];
    total = total + sums;
  }
  return total;
}

/// Every thread of one block calls each step, and finds it finished on return.
struct BlockMachine {
  std::uint32_t long_row;

  static __device__ __forceinline__ void begin(Phase /*phase*/) {}

  template <class Step>
  static __device__ __noinline__ void fill(const Step& step) {
    run_each(step, Team::block());
    __syncthreads();
  }

  template <class Step>
  __device__ __noinline__ void sum_rows(const Step& step) const {
    sum_row_heads(step, long_row, Team::block());
    __syncthreads();
    sum_row_tails(step, long_row, Team::block());
    __syncthreads();
  }

  template <class Step>
  static __device__ __noinline__ void collapse(const Step& step) {
    collapse_rows(step, Team::block());
    __syncthreads();
  }

  template <class Step>
  __device__ __noinline__ void sumcheck(const Step& step, std::uint32_t first_round = 0) const {
    PM_NO_UNROLL
    for (std::uint32_t index = first_round; index < step.log_size; ++index) step.run_round(*this, index);
    if (threadIdx.x == 0) step.template conclude<CardPlatform>();
    __syncthreads();
  }

  template <class Step>
  static __device__ __noinline__ void round(Step step) {
    const auto sums = sum_block(sum_pairs<OneLane>(step, Team::block()));
    if (threadIdx.x == 0) step.template conclude<CardPlatform>(sums);
    __syncthreads();
  }
};

template <class Step>
__global__ void __launch_bounds__(block_threads) each_kernel(Step step) {
  run_each(step, Team::grid());
}

template <class Step>
__global__ void __launch_bounds__(block_threads) row_heads_kernel(Step step, std::uint32_t long_row) {
  sum_row_heads(step, long_row, Team::grid());
}

template <class Step>
__global__ void __launch_bounds__(block_threads) row_tails_kernel(Step step, std::uint32_t long_row) {
  sum_row_tails(step, long_row, Team::grid());
}

template <class Step>
__global__ void __launch_bounds__(block_threads) collapse_kernel(Step step) {
  collapse_rows(step, Team::grid());
}

/// A whole round, of at least a warp's pairs. The block that finishes last adds up all the blocks' sums and
/// draws the challenge, so the next round can be queued before this one has run.
template <class Step, class Sums>
__global__ void __launch_bounds__(block_threads) round_kernel(Step step, Sums* of_block) {
  __shared__ bool is_last;
  Sums sums = sum_block(sum_pairs<WarpLanes>(step, Team::grid()));
  if (threadIdx.x == 0) {
    of_block[blockIdx.x] = sums;
    __threadfence();
    is_last = atomicAdd(&step.control->blocks_done, 1U) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  __threadfence();
  sums = {};
  PM_NO_UNROLL
  for (std::uint32_t block = threadIdx.x; block < gridDim.x; block += block_threads) {
    sums = sums + of_block[block];
  }
  sums = sum_block(sums);
  if (threadIdx.x == 0) {
    step.control->blocks_done = 0;
    step.template conclude<CardPlatform>(sums);
  }
}

/// Work for one block: a sumcheck's last rounds, or else a run of layers to evaluate or to prove.
template <class Value, class F>
struct BlockTask {
  Sumcheck<Value, F> sumcheck;
  std::uint32_t first_round;

  Run<F> run;
  const LayerView* layers;
  std::uint32_t to_evaluate;
  std::uint32_t to_prove;
  std::uint32_t long_row;
};

/// It is one kernel because each kernel gets a copy of every step that it calls, which is slow to compile.
template <class Value, class F>
__global__ void __launch_bounds__(block_threads, 1) block_kernel(BlockTask<Value, F> task) {
  BlockMachine machine{task.long_row};
  if (task.layers == nullptr) machine.sumcheck(task.sumcheck, task.first_round);
  PM_NO_UNROLL
  for (std::uint32_t i = 0; i < task.to_evaluate; ++i)
    evaluate_layer<Value>(machine, task.run, task.layers[i]);
  PM_NO_UNROLL
  for (std::uint32_t i = task.to_prove; i-- > 0;) prove_layer<Value>(machine, task.run, task.layers[i]);
}

}  // namespace
}  // namespace proofmill::gkr::card
