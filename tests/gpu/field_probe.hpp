#pragma once

#include <vector>

#include "math/curve/curves.hpp"

namespace proofmill::test {

/// Every field operation on one pair of elements.
template <class Field>
struct FieldResults {
  Field sum, difference, product, square, inverse, cross;

  static PM_FUNCTION FieldResults of(const Field& a, const Field& b) {
    FieldResults results{a + b, a - b, a * b, a.squared(), a.inverse(), {}};
    if constexpr (Field::Mod::headroom > 2) results.cross = Field::cross(a, b, b, b);
    return results;
  }

  friend bool operator==(const FieldResults&, const FieldResults&) = default;
};

/// The results for every ordered pair of the values.
template <class Field>
std::vector<FieldResults<Field>> probe_on_card(unsigned card, const std::vector<Field>& values);

}  // namespace proofmill::test
