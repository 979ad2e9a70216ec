#pragma once

// The ring switch of Diamond and Posen turns claims about the coordinates of packed elements into one about
// the elements.
//
// The sums s_v = Σ_y eq(p, y) · (coordinate v of f[y]) are a square of coordinates. Its transpose holds t_u =
// Σ_y (coordinate u of eq(p, y)) · f[y], which are linear in f over the whole field. A random combination of
// those is the inner product of f with Φ(eq(p, y)), where Φ takes basis element u to the factor of t_u.

#include <array>
#include <span>
#include <vector>

#include "base/assert.hpp"
#include "math/binary/tables.hpp"
#include "proofs/commitment/extension.hpp"
#include "proofs/commitment/sumcheck.hpp"

namespace proofmill::commitment {

template <class Field>
using Square = std::array<Field, extension_degree<Field>>;

template <class Field>
[[nodiscard]] Square<Field> transposed(std::span<const Field> rows) {
  Square<Field> square{};
  if constexpr (std::is_same_v<Field, binary::Gf128>) {
    std::copy_n(rows.begin(), square.size(), square.begin());
    return binary::transposed(square);
  } else {
    for (unsigned u = 0; u < square.size(); ++u) {
      for (unsigned v = 0; v < square.size(); ++v)
        square[u] = square[u] + Extension<Field>::basis(v) * Extension<Field>::coordinate(rows[v], u);
    }
    return square;
  }
}

/// The images of Φ, for each of 2^log_claims switches in turn.
template <Code C>
[[nodiscard]] std::vector<typename C::Field> draw_switch_factors(Transcript& transcript,
                                                                 unsigned log_claims = 0) {
  using Field = typename C::Field;
  return eq_table<Field>(draw_elements<C>(transcript, Extension<Field>::log_degree + log_claims));
}

/// The multilinear extension of y → Φ(eq(p, y)), at t.
template <class Field>
[[nodiscard]] Field switched_weights_at(std::span<const Field> factors, std::span<const Field> p,
                                        std::span<const Field> t) {
  PM_ASSERT(p.size() == t.size());
  // Row u of the square is Σ_y eq(t, y) · (coordinate u of eq(p, y)), over the variables so far. In the next
  // variable's factor, t acts on the rows and p on the columns.
  Square<Field> square{Field::one()};
  for (std::size_t k = 0; k < p.size(); ++k) {
    Square<Field> times_p = transposed<Field>(square);
    for (Field& column : times_p) column = column * p[k];
    times_p = transposed<Field>(times_p);
    for (std::size_t u = 0; u < square.size(); ++u) {
      const Field at_zero = square[u] - times_p[u];
      square[u] = at_zero + (times_p[u] - at_zero) * t[k];
    }
  }
  return inner_product<Field>(square, factors);
}

}  // namespace proofmill::commitment
