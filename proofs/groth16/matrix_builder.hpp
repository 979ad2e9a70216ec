#pragma once

#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "math/ntt/roots.hpp"
#include "proofs/groth16/dictionary.hpp"

namespace proofmill::groth16 {

/// Builds a matrix from entries in any order. `for_each_entry(add)` must call `add(constraint, wire,
/// coefficient)` for each; it runs twice, first to size the rows. Zero coefficients are dropped.
template <class Fr, class ForEachEntry>
Matrix build_matrix(unsigned log_domain, DictionaryBuilder<Fr> dictionary,
                    const ForEachEntry& for_each_entry) {
  const std::size_t rows = std::size_t{1} << log_domain;
  // Indexed by constraint, which is the order that files have, so that only the terms are scattered.
  Buffer<std::uint32_t> cursor(rows);
  std::size_t total = 0;
  for_each_entry([&](std::size_t constraint, std::uint32_t /*wire*/, const U256& coefficient) {
    if (coefficient.is_zero()) return;
    ++cursor[constraint];
    ++total;
  });
  if (total > Matrix::max_terms) {
    throw bad_input("a matrix has " + format_count(total) + " entries, and the limit is " +
                    format_count(Matrix::max_terms));
  }

  Matrix matrix{Buffer<std::uint32_t>(rows + 1), Buffer<Term>(total), {}};
  for (std::size_t row = 0; row < rows; ++row) {
    std::uint32_t& slot = cursor[reverse_bits(row, log_domain)];
    matrix.row_start[row + 1] = matrix.row_start[row] + std::exchange(slot, matrix.row_start[row]);
  }
  for_each_entry([&](std::size_t constraint, std::uint32_t wire, const U256& coefficient) {
    if (!coefficient.is_zero()) matrix.terms[cursor[constraint]++] = {wire, dictionary.place(coefficient)};
  });
  matrix.dictionary = dictionary.finish();
  return matrix;
}

}  // namespace proofmill::groth16
