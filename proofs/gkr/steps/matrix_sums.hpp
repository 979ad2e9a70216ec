#pragma once

// Weighted sums of a matrix, along its rows and along its columns. The matrix is a level, with a row for each
// wire and a column for each instance, or the table of a commitment.

#include "proofs/gkr/steps/eq.hpp"
#include "proofs/gkr/steps/level.hpp"

namespace proofmill::gkr {

/// For each row, the weighted sum of its values. There are at least four rows.
template <class Value, class F>
struct Collapse {
  Level<Value> values;
  const F* weights;
  std::uint32_t log_rows;
  std::uint32_t log_columns;
  F* collapsed;
};

/// The most rows that one item of GroupSums adds up.
inline constexpr std::uint32_t log_group_rows = 6;

/// For each group of neighbouring rows and each column, the weighted sum of the values.
template <class Value, class F>
struct GroupSums {
  using Field = F;

  Level<Value> values;
  Weights<F> weights;  ///< With no tables, every weight is one.
  std::uint32_t log_rows;
  std::uint32_t log_columns;
  F* sums;

  [[nodiscard]] PM_INLINE std::uint32_t log_groups() const {
    return log_rows < log_group_rows ? 0 : log_rows - log_group_rows;
  }
  [[nodiscard]] PM_INLINE std::uint32_t size() const { return 1U << (log_groups() + log_columns); }
  [[nodiscard]] PM_INLINE std::uint32_t run_length() const { return 1U << log_columns; }

  template <class Lanes>
  PM_INLINE void run(std::uint32_t i) const {
    const std::uint32_t rows = 1U << (log_rows - log_groups());
    const std::uint32_t first = (i >> log_columns) * rows;
    Pack<Lanes, F> sum{};
    for (std::uint32_t row = first; row < first + rows; ++row) {
      const auto value = Lanes::load(values + ((row << log_columns) + (i & (run_length() - 1))));
      sum = weights.tables == nullptr ? sum + value : sum + times(value, Lanes::splat(weights[row]));
    }
    Lanes::store(sums + i, sum);
  }
};

/// How many elements `sum_columns` writes in all.
[[nodiscard]] constexpr std::size_t column_sums_size(unsigned log_rows, unsigned log_columns) {
  return ((std::size_t{1} << log_rows) / ((1U << log_group_rows) - 1) + 2) << log_columns;
}

/// For each column, the weighted sum of its values. Returns where in `scratch` the sums are.
PM_EITHER_SIDE
template <class Value, class F, class Executor>
PM_INLINE F* sum_columns(Executor& executor, Level<Value> values, const Weights<F>& weights,
                         std::uint32_t log_rows, std::uint32_t log_columns, F* scratch) {
  const GroupSums<Value, F> first{values, weights, log_rows, log_columns, scratch};
  executor.for_packs(first);
  for (std::uint32_t left = first.log_groups(); left > 0;) {
    const GroupSums<F, F> next{scratch, {}, left, log_columns, scratch + (1U << (left + log_columns))};
    executor.for_packs(next);
    scratch = next.sums;
    left = next.log_groups();
  }
  return scratch;
}

}  // namespace proofmill::gkr
