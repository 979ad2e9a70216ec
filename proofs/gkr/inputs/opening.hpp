#pragma once

// The proof that the committed inputs have the values which the last sumcheck ends in.
//
// For each point, the prover sends one value for each coordinate of the packed elements. A ring switch turns
// those into one inner product with the committed table, which the commitment's opening proves.

#include <vector>

#include "proofs/commitment/device.hpp"
#include "proofs/gkr/input_plan.hpp"

namespace proofmill::gkr {

/// The points at which the last sumcheck leaves claims about the inputs' multilinear extension V.
template <class F>
struct InputPoints {
  std::vector<F> instances;
  std::vector<F> left;
  std::vector<F> right;  ///< Empty unless the first layer has products.
};

/// The passes over the committed values that an opening needs, on a CPU or a card.
template <class F>
class InputOpener {
 public:
  virtual ~InputOpener() = default;

  [[nodiscard]] virtual commitment::Device<F>& device() = 0;

  /// For each place in a column, the sum over the columns of its value times eq(point, column).
  [[nodiscard]] virtual std::vector<F> sum_columns(std::size_t claim, std::span<const F> point) = 0;

  /// Gives the device its tables. A column's value is the sum of its values times `factors`. Its weight is
  /// the sum, over the claims, of `map_coordinates` of its eq weight, with that claim's part of `images`.
  virtual void fold_columns(std::span<const F> factors, std::span<const F> images) = 0;
};

/// `state` is the transcript's, after the last layer.
template <class F>
[[nodiscard]] Bytes prove_input_opening(InputOpener<F>& opener, const InputPlan& plan, const Hash& state,
                                        const InputPoints<F>& points);

/// Throws `rejected` unless the opening shows that V(left) + mix · V(right) is `value`.
template <class F>
void verify_input_opening(std::span<const std::byte> opening, const InputPlan& plan,
                          const commitment::Digest& root, const Hash& state, const InputPoints<F>& points,
                          const F& mix, const F& value);

}  // namespace proofmill::gkr
