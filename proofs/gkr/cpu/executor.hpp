#pragma once

#include <cstring>
#include <ctime>

#include "base/stopwatch.hpp"
#include "proofs/commitment/cpu_device.hpp"
#include "proofs/commitment/plan.hpp"
#include "proofs/gkr/code_of.hpp"
#include "proofs/gkr/cpu/vectors.hpp"
#include "proofs/gkr/prover.hpp"

namespace proofmill::gkr::cpu {

/// Runs each step of a Schedule as soon as it is given, on all threads.
template <class F>
class Executor {
 public:
  Executor(Isa isa, std::span<const LayerView> views) : vectors_(isa), views_(views) {}

  void begin(Phase phase) {
    const char* const ended = phase_name(std::exchange(phase_, phase));
    const std::clock_t now = std::clock();
    add_phase_time(phases_, ended, watch_.lap_ms());
    add_phase_time(cpu_phases_, ended,
                   static_cast<double>(now - std::exchange(phase_start_, now)) * 1000 / CLOCKS_PER_SEC);
  }

  [[nodiscard]] PartOutcome with_times(PartOutcome outcome) {
    begin(phase_);
    outcome.phases = std::move(phases_);
    outcome.cpu_phases = std::move(cpu_phases_);
    return outcome;
  }

  static void upload(void* to, std::span<const std::byte> bytes) {
    parallel_ranges(bytes.size(), std::size_t{1} << 21, [&](std::size_t begin, std::size_t end) {
      std::memcpy(static_cast<std::byte*>(to) + begin, bytes.data() + begin, end - begin);
    });
  }

  static void download(std::span<std::byte> to, const void* from) {
    upload(to.data(), {static_cast<const std::byte*>(from), to.size()});
  }

  static void clear(void* memory, std::size_t bytes) { std::memset(memory, 0, bytes); }

  template <class Step>
  static void for_each(const Step& step) {
    parallel_for(step.size(), std::is_same_v<Step, HashChunks> ? grain / 64 : grain / 4,
                 [step](std::size_t i) { step.template run<HostPlatform>(static_cast<std::uint32_t>(i)); });
  }

  template <class Step>
  void for_packs(const Step& step) const {
    vectors_.with_kernels<F>(step.run_length() >= max_lanes, [&](auto kernels) {
      in_ranges(step.size(), grain / 4,
                [&](std::uint32_t begin, std::uint32_t end) { kernels.run_packs(step, begin, end); });
    });
  }

  template <class Eq>
  void fill(const Eq& eq) const {
    vectors_.fill(eq);
  }

  template <class Value>
  void sum_rows(const Evaluation<Value>& step) const {
    vectors_.with_kernels<Value>((1U << step.target.log_instances) >= max_lanes, [&](auto kernels) {
      in_ranges(step.target.size(), grain,
                [&](std::uint32_t begin, std::uint32_t end) { kernels.sum_rows(step, begin, end); });
    });
  }

  static void sum_rows(const WireTable<F>& step) {
    in_ranges(step.target.size(), grain / 16,
              [&](std::uint32_t begin, std::uint32_t end) { Kernels<OneLane>::sum_rows(step, begin, end); });
  }

  template <class Value>
  void collapse(const Collapse<Value, F>& step) const {
    const std::size_t columns = std::size_t{1} << step.log_columns;
    parallel_for(std::size_t{1} << step.log_rows, grain / columns + 1, [&](std::size_t row) {
      step.collapsed[row] = vectors_.dot(step.weights, step.values + row * columns, columns);
    });
  }

  void sumcheck(const Sumcheck<F>& step) const {
    for (std::uint32_t index = 0; index < step.log_size; ++index) step.run_round(*this, index);
    step.template finish<HostPlatform>();
  }

  template <class Step>
  void round(const Step& step) const {
    const auto sum_range = [&](std::size_t begin, std::size_t end) {
      return vectors_.with_kernels<F>(step.run_length() >= max_lanes, [&](auto kernels) {
        return kernels.round(step, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end));
      });
    };
    const std::size_t items = (grain / 2 / max_lanes / step.gates_in_item() + 1) * max_lanes;
    step.end.template finish<HostPlatform>(
        parallel_sum<typename Step::template Sums<>>(step.items(), items, sum_range));
  }

  void evaluate_layers(const ProofMemory<F>& run) {
    for (const LayerView& layer : views_) evaluate_layer(*this, run, layer);
  }

  void prove_layers(const ProofMemory<F>& run) {
    for (std::size_t i = views_.size(); i-- > 0;) prove_layer(*this, run, views_[i]);
  }

  [[nodiscard]] commitment::Digest commit(const commitment::Plan& plan, const F* table) {
    device_ = std::make_unique<commitment::CpuDevice<CodeOf<F>>>();
    const commitment::Level& level = plan.levels.front();
    Buffer<F> leaves = commitment_device().first_level_buffer(level);
    upload(leaves.data(), std::as_bytes(std::span(table, std::size_t{level.rows} << level.log_columns)));
    return commitment_device().commit_first_level(level, std::move(leaves));
  }

  [[nodiscard]] auto& commitment_device() { return static_cast<commitment::CpuDevice<CodeOf<F>>&>(*device_); }

  [[nodiscard]] std::pair<F*, F*> start_opening(unsigned log_columns) {
    auto& device = commitment_device();
    device.set_tables(Buffer<F>(std::size_t{1} << log_columns), Buffer<F>(std::size_t{1} << log_columns));
    return {device.values().data(), device.weights().data()};
  }

 private:
  /// How many table entries one task takes, which is some tens of microseconds of work.
  static constexpr std::uint32_t grain = 1U << 14;

  static void in_ranges(std::uint32_t count, std::uint32_t each, const auto& run) {
    parallel_ranges(count, each, [&](std::size_t begin, std::size_t end) {
      run(static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end));
    });
  }

  Vectors vectors_;
  std::span<const LayerView> views_;
  std::unique_ptr<commitment::Device<F>> device_;
  Phase phase_ = Phase::upload;
  Stopwatch watch_;
  std::clock_t phase_start_ = std::clock();
  std::vector<PhaseTime> phases_, cpu_phases_;
};

}  // namespace proofmill::gkr::cpu
