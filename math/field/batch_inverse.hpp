#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace proofmill {

/// Inverts every value with one inversion and three products each (Montgomery's trick). Zeros stay zero.
template <class Field>
void batch_inverse(std::span<Field> values) {
  std::vector<Field> prefixes(values.size());
  Field product = Field::one();
  for (std::size_t i = 0; i < values.size(); ++i) {
    prefixes[i] = product;
    if (!values[i].is_zero()) product *= values[i];
  }
  Field inverse = product.inverse();
  for (std::size_t i = values.size(); i-- > 0;) {
    if (values[i].is_zero()) continue;
    const Field value = values[i];
    values[i] = inverse * prefixes[i];
    inverse *= value;
  }
}

}  // namespace proofmill
