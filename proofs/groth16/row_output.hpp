#pragma once

#include <cstddef>
#include <cstdint>

#include "math/portability.hpp"

namespace proofmill::groth16 {

/// What a product of a matrix and a witness does with each row's value m. Using m at once spares the sparse
/// form a third vector of the domain's size.
enum class RowUse : std::uint8_t {
  store,            ///< x = m.
  scale_and_store,  ///< x = x·m, and y = m.
  add_product,      ///< x = x + y·m.
  store_twice,      ///< x = m, and y = m, where y has every second element of its vector.
};

template <class Fr>
struct RowOutput {
  RowUse use;
  Fr* x;
  Fr* y;

  PM_INLINE void put(std::size_t row, const Fr& value) const {
    if (use == RowUse::store) {
      x[row] = value;
    } else if (use == RowUse::scale_and_store) {
      x[row] = Fr(x[row]) * value;
      y[row] = value;
    } else if (use == RowUse::store_twice) {
      x[row] = value;
      y[2 * row] = value;
    } else if (!value.is_zero()) {
      x[row] = Fr(x[row]) + Fr(y[row]) * value;
    }
  }

  /// The same output, with `first` as its row 0.
  [[nodiscard]] RowOutput from_row(std::size_t first) const {
    return {use, x + first, y + (use == RowUse::store_twice ? 2 * first : first)};
  }
};

/// Replaces one row's u and v, which are `pair`, with the scalars of its two points in the sparse form of a
/// snarkjs key. `r` removes the factor 1/R from the product of two plain integers.
template <class Fr>
PM_INLINE void make_scalar_pair(Fr* pair, const Fr& du, const Fr& dv, const Fr& r) {
  const Fr u = pair[0];
  const Fr v = pair[1];
  pair[0] = du * v + u * dv;
  pair[1] = u * v * r;
}

}  // namespace proofmill::groth16
