#include "math/binary/gf128.hpp"

#include <array>
#include <bit>

namespace proofmill::binary {

Gf128 power(Gf128 base, std::uint64_t exponent) {
  Gf128 result = Gf128::one();
  for (; exponent != 0; exponent >>= 1U, base *= base) {
    if ((exponent & 1U) != 0) result *= base;
  }
  return result;
}

// The exponent 2^128 − 2 is the sum of 2^k for k from 1 to 127.
Gf128 Gf128::inverse() const {
  Gf128 value = *this;
  Gf128 result = Gf128::one();
  for (unsigned k = 1; k < 128; ++k) {
    value *= value;
    result *= value;
  }
  return result;
}

Gf128 embed_byte(std::uint8_t byte) {
  static const std::array<Gf128, 256> images = [] {
    // The least of the eight roots of the AES polynomial.
    constexpr Gf128 root{0xa13fe8ac5560ce0d, 0x053d8555a9979a1c};
    std::array<Gf128, 256> table{};
    for (unsigned j = 1; j < 256; ++j)
      table[j] = table[j & (j - 1)] + power(root, static_cast<unsigned>(std::countr_zero(j)));
    return table;
  }();
  return images[byte];
}

}  // namespace proofmill::binary
