#pragma once

// GKR's kernels. Each step is written once, for a group of threads. A large step gets a kernel of its own,
// and the group is the whole grid. A sumcheck's small rounds and runs of small layers go to a single block,
// which separates the steps by barriers and so saves their launches.

#include "gpu/gkr/block.cuh"
#include "proofs/gkr/steps/layer.hpp"

namespace proofmill::gkr::card {
namespace {

/// This thread's index among the threads that share a step, and their count, a multiple of the block size.
struct ThreadGroup {
  std::uint32_t index;
  std::uint32_t size;

  static __device__ __forceinline__ ThreadGroup grid() {
    return {blockIdx.x * block_threads + threadIdx.x, gridDim.x * block_threads};
  }
  static __device__ __forceinline__ ThreadGroup block() { return {threadIdx.x, block_threads}; }
};

template <class Step>
__device__ __forceinline__ void run_each(const Step& step, ThreadGroup group) {
  PM_NO_UNROLL
  for (std::uint32_t i = group.index; i < step.size(); i += group.size) step.template run<CardPlatform>(i);
}

/// Fills a table with one thread for each pack of entries. A thread sums only the first `long_row` gates of
/// each kind in its row.
template <class Lanes, class Step>
__device__ __forceinline__ void sum_row_heads(const Step& step, std::uint32_t long_row, ThreadGroup group) {
  PM_NO_UNROLL
  for (std::uint32_t i = group.index * Lanes::width; i < step.target.size(); i += group.size * Lanes::width) {
    Lanes::store(step.target.table + i,
                 step.template sum<Lanes>(i >> step.target.log_instances, step.target.instance_of(i),
                                          {0, 1, long_row}));
  }
}

/// Adds the gates that `sum_row_heads` left out, with one block for each pack of a long row.
template <class Lanes, class Step>
__device__ __forceinline__ void sum_row_tails(const Step& step, std::uint32_t long_row, ThreadGroup group) {
  const auto& target = step.target;
  PM_NO_UNROLL
  for (std::uint32_t i = group.index / block_threads * Lanes::width;
       i < target.long_rows.count << target.log_instances; i += group.size / block_threads * Lanes::width) {
    const std::uint32_t row = target.long_rows.rows[i >> target.log_instances];
    const std::uint32_t instance = target.instance_of(i);
    const auto rest =
        sum_block(step.template sum<Lanes>(row, instance, {long_row + threadIdx.x, block_threads}));
    const auto entry = target.table + ((row << target.log_instances) + instance);
    if (threadIdx.x == 0) Lanes::store(entry, Lanes::load(entry) + rest);
  }
}

/// Threads sum four rows together, so that they fetch each weight once for all four.
inline constexpr unsigned log_collapsed_rows = 2;

/// How many threads share those rows: a whole block if they are long, and otherwise up to a warp.
PM_INLINE std::uint32_t collapse_lanes(std::uint32_t log_columns) {
  if (log_columns > 10) return block_threads;
  return log_columns > 9 ? warp_threads : ((1U << log_columns) + 15) / 16;
}

template <class Value, class F>
__device__ __forceinline__ void collapse_rows(const Collapse<Value, F>& step, ThreadGroup group) {
  constexpr unsigned rows = 1U << log_collapsed_rows;
  const std::uint32_t lanes = collapse_lanes(step.log_columns);
  const std::uint32_t threads = lanes << (step.log_rows - log_collapsed_rows);
  PM_NO_UNROLL
  for (std::uint32_t i = group.index; i / warp_threads * warp_threads < threads; i += group.size) {
    const std::uint32_t first = i / lanes * rows;
    RoundSums<F, rows> sums{};
    for (std::uint32_t n = i % lanes; i < threads && (n >> step.log_columns) == 0; n += lanes) {
      const F weight = step.weights[n];
      PM_UNROLL
      for (unsigned k = 0; k < rows; ++k)
        sums.at[k] =
            sums.at[k] + times(OneLane::load(step.values + (((first + k) << step.log_columns) + n)), weight);
    }
    sums = lanes == block_threads ? sum_block(sums) : sum_lanes(sums, lanes);
    if (i >= threads || i % lanes != 0) continue;
    PM_UNROLL
    for (unsigned k = 0; k < rows; ++k) step.collapsed[first + k] = sums.at[k];
  }
}

/// One thread's partial sum of a sumcheck round.
template <class Lanes, class Step>
__device__ __forceinline__ auto sum_items(const Step& step, ThreadGroup group) {
  const auto r = step.last_challenge();
  typename Step::template Sums<> sums{};
  PM_NO_UNROLL
  for (std::uint32_t i = group.index; i < step.items(); i += group.size)
    sums = sums + step.template item<Lanes>(i, r);
  return sums;
}

/// Runs steps inside one block. All threads of the block must call each method, and the step is complete when
/// the call returns.
struct BlockExecutor {
  std::uint32_t long_row;

  static __device__ __forceinline__ void begin(Phase /*phase*/) {}

  template <class Step>
  static __device__ __noinline__ void for_each(const Step& step) {
    run_each(step, ThreadGroup::block());
    __syncthreads();
  }

  template <class Step>
  static __device__ __forceinline__ void for_packs(const Step& step) {
    for_each(step);
  }

  template <class Step>
  static __device__ __forceinline__ void fill(const Step& step) {
    for_each(step);
  }

  template <class Step>
  __device__ __noinline__ void sum_rows(const Step& step) const {
    using Lanes = NarrowestLanes<typename Step::Entry>;
    sum_row_heads<Lanes>(step, long_row, ThreadGroup::block());
    __syncthreads();
    sum_row_tails<Lanes>(step, long_row, ThreadGroup::block());
    __syncthreads();
  }

  template <class Step>
  static __device__ __noinline__ void collapse(const Step& step) {
    collapse_rows(step, ThreadGroup::block());
    __syncthreads();
  }

  template <class Step>
  __device__ __noinline__ void sumcheck(const Step& step, std::uint32_t first_round = 0) const {
    PM_NO_UNROLL
    for (std::uint32_t index = first_round; index < step.log_size; ++index) step.run_round(*this, index);
    if (threadIdx.x == 0) step.template finish<CardPlatform>();
    __syncthreads();
  }

  template <class Step>
  static __device__ __noinline__ void round(Step step) {
    const auto sums = sum_block(sum_items<OneLane>(step, ThreadGroup::block()));
    if (threadIdx.x == 0) step.end.template finish<CardPlatform>(sums);
    __syncthreads();
  }
};

template <class Step>
__global__ void __launch_bounds__(block_threads) each_kernel(Step step) {
  run_each(step, ThreadGroup::grid());
}

template <class Lanes, class Step>
__global__ void __launch_bounds__(block_threads) row_heads_kernel(Step step, std::uint32_t long_row) {
  sum_row_heads<Lanes>(step, long_row, ThreadGroup::grid());
}

template <class Lanes, class Step>
__global__ void __launch_bounds__(block_threads) row_tails_kernel(Step step, std::uint32_t long_row) {
  sum_row_tails<Lanes>(step, long_row, ThreadGroup::grid());
}

template <class Step>
__global__ void __launch_bounds__(block_threads) collapse_kernel(Step step) {
  collapse_rows(step, ThreadGroup::grid());
}

/// Told that only two blocks need fit a multiprocessor, nvcc gives BN254's rounds more registers, and they
/// are 4% faster. Zero leaves the choice to it.
template <class Step>
inline constexpr int resident_round_blocks = 0;
template <bool Folds>
inline constexpr int resident_round_blocks<Round<Bn254Fr, 2, Folds>> = 2;

/// One sumcheck round. A round that stores must have at least 32 items. The block that finishes last adds up
/// all blocks' sums and draws the challenge, so the host can queue the next round before this one has run.
template <class Step, class Sums>
__global__ void __launch_bounds__(block_threads, resident_round_blocks<Step>)
    round_kernel(Step step, Sums* of_block) {
  __shared__ bool is_last;
  Sums sums = sum_block(sum_items<WarpLanes>(step, ThreadGroup::grid()));
  if (threadIdx.x == 0) {
    of_block[blockIdx.x] = sums;
    __threadfence();
    is_last = atomicAdd(&step.end.control->blocks_done, 1U) == gridDim.x - 1;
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
    step.end.control->blocks_done = 0;
    step.end.template finish<CardPlatform>(sums);
  }
}

/// Work for one block: a sumcheck's last rounds, or else a run of layers to evaluate or to prove.
template <class F>
struct BlockTask {
  Sumcheck<F> sumcheck;
  std::uint32_t first_round;

  ProofMemory<F> run;
  const LayerView* layers;
  std::uint32_t to_evaluate;
  std::uint32_t to_prove;
  std::uint32_t long_row;
};

/// Runs a BlockTask. All kinds of task share one kernel, because nvcc compiles a separate copy of every step
/// for each kernel that calls it, and that is slow.
template <class F>
__global__ void __launch_bounds__(block_threads, 1) block_kernel(BlockTask<F> task) {
  BlockExecutor executor{task.long_row};
  if (task.layers == nullptr) executor.sumcheck(task.sumcheck, task.first_round);
  PM_NO_UNROLL
  for (std::uint32_t i = 0; i < task.to_evaluate; ++i) evaluate_layer(executor, task.run, task.layers[i]);
  PM_NO_UNROLL
  for (std::uint32_t i = task.to_prove; i-- > 0;) prove_layer(executor, task.run, task.layers[i]);
}

}  // namespace
}  // namespace proofmill::gkr::card
