#pragma once

#include "proofs/commitment/plan.hpp"
#include "proofs/gkr/circuit.hpp"

namespace proofmill::gkr {

/// The commitment to a part's level 0. Neighbouring values are the coordinates of one element of the
/// challenge field, and those elements are the commitment's first table. A small level is padded with zero
/// wires.
struct InputPlan {
  /// The field must have a commitment.
  InputPlan(const Circuit& circuit, unsigned log_instances);

  [[nodiscard]] unsigned log_columns() const { return plan.levels.front().log_columns; }

  /// log₂ of how many values a column has.
  [[nodiscard]] unsigned log_column_values() const { return log_degree + plan.levels.front().row_variables; }
  [[nodiscard]] unsigned variables() const { return log_columns() + log_column_values(); }

  /// The size of the padded level.
  [[nodiscard]] std::size_t table_bytes() const { return element_bytes << (variables() - log_degree); }

  /// About how much memory committing and opening take, beside the level.
  [[nodiscard]] std::size_t working_bytes() const;

  [[nodiscard]] std::size_t max_opening_bytes() const;

  commitment::Plan plan;
  unsigned log_degree = 0;
  std::size_t element_bytes;
};

}  // namespace proofmill::gkr
