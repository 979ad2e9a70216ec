#pragma once

#include <span>

#include "math/curve/curves.hpp"
#include "math/field/m31_quartic.hpp"
#include "proofs/commitment/code.hpp"

namespace proofmill::commitment {

/// The commitment's code over M31's quartic extension or BN254's scalars, on the roots of unity of
/// domain.hpp. BinaryCode describes each member.
template <class F>
struct PrimeCode {
  using Field = F;

  static constexpr unsigned field_bits = std::is_same_v<F, M31Quartic> ? 123 : 253;

  static Field sample(const Digest& random);
  static bool is_canonical(const Field& element) { return element.is_canonical(); }
  static void encode(const Level& level, std::span<Field> leaves);
  static void add_symbol_weights(const Level& level, std::span<Field> weights,
                                 std::span<const std::uint32_t> positions, std::span<const Field> factors);
  static Field symbol_weights_at(const Level& level, std::uint32_t position, std::span<const Field> point);
  static Quadratic<Field> product_round(std::span<const Field> values, std::span<const Field> weights);
  static void bind(std::span<Field> out, std::span<const Field> in, const Field& point);
};

extern template struct PrimeCode<M31Quartic>;
extern template struct PrimeCode<Bn254Fr>;

}  // namespace proofmill::commitment
