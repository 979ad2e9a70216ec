#pragma once

#include "proofs/gkr/inputs/opening.hpp"
#include "proofs/gkr/steps/matrix_sums.hpp"
#include "proofs/gkr/steps/views.hpp"

namespace proofmill::gkr {

/// See InputOpener::fold_columns.
template <class F>
struct ColumnWeights {
  Weights<F> eq[2];
  std::uint32_t claims;
  const F* images;
  std::uint32_t columns;
  F* weights;

  [[nodiscard]] PM_INLINE std::uint32_t size() const { return columns; }

  template <class Platform>
  PM_INLINE void run(std::uint32_t i) const {
    F sum = commitment::map_coordinates(images, eq[0][i]);
    if (claims == 2)
      sum = sum + commitment::map_coordinates(images + commitment::extension_degree<F>, eq[1][i]);
    weights[i] = sum;
  }
};

/// An InputOpener that runs its passes as steps. A column of the commitment's table is a row to those steps.
template <class F, class Executor>
class StepOpener final : public InputOpener<F> {
 public:
  /// `scratch` has room for a column's factors, and after them for the images or a point.
  StepOpener(Executor& executor, const ProofMemory<F>& run, const InputPlan& plan, Level<BaseOf<F>> values,
             F* scratch)
      : executor_(&executor),
        run_(&run),
        plan_(&plan),
        values_(values),
        factors_(scratch),
        others_(scratch + (std::size_t{1} << plan.log_column_values())) {}

  commitment::Device<F>& device() override { return executor_->commitment_device(); }

  std::vector<F> sum_columns(std::size_t claim, std::span<const F> point) override {
    executor_->upload(others_, std::as_bytes(point));
    const WireEq<F> eq{others_,
                       nullptr,
                       nullptr,
                       nullptr,
                       plan_->log_columns(),
                       run_->log_whole_eq,
                       claim == 0 ? run_->output_eq : run_->input_eq};
    executor_->fill(eq);
    eq_[claim] = eq.weights();
    const F* const summed =
        gkr::sum_columns<BaseOf<F>, F>(*executor_, values_, eq.weights(), plan_->log_columns(),
                                       plan_->log_column_values(), run_->column_sums);
    std::vector<F> sums(std::size_t{1} << plan_->log_column_values());
    executor_->download(std::as_writable_bytes(std::span(sums)), summed);
    return sums;
  }

  void fold_columns(std::span<const F> factors, std::span<const F> images) override {
    executor_->upload(factors_, std::as_bytes(factors));
    executor_->upload(others_, std::as_bytes(images));
    const auto [values, weights] = executor_->start_opening(plan_->log_columns());
    executor_->collapse(
        Collapse<BaseOf<F>, F>{values_, factors_, plan_->log_columns(), plan_->log_column_values(), values});
    const auto claims = static_cast<std::uint32_t>(images.size() >> plan_->log_degree);
    executor_->for_each(
        ColumnWeights<F>{{eq_[0], eq_[1]}, claims, others_, 1U << plan_->log_columns(), weights});
  }

 private:
  Executor* executor_;
  const ProofMemory<F>* run_;
  const InputPlan* plan_;
  Level<BaseOf<F>> values_;
  F* factors_;
  F* others_;
  Weights<F> eq_[2];
};

}  // namespace proofmill::gkr
