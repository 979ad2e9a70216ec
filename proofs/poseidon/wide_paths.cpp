#include "proofs/poseidon/wide_paths.hpp"

#ifdef __x86_64__

#include "math/field/wide.hpp"
#include "proofs/poseidon/constants.hpp"

namespace proofmill::poseidon {
namespace {

using Eight = wide::Eight<Bls12Fr>;
using Limbs = std::array<long long, Eight::limbs>;

constexpr Limbs limbs_of(const U256& value) {
  Limbs limbs{};
  for (unsigned i = 0; i < limbs.size(); ++i) {
    const unsigned start = i * wide::limb_bits;
    limbs.at(i) = value.bits(start, 32) | (static_cast<long long>(value.bits(start + 32, 20)) << 32);
  }
  return limbs;
}

/// The arithmetic of eight hashes at once. Every value is below p. A product is divided by Q ≈ 35p, so a sum
/// of 12 products is below 2p after its reduction.
struct WideMath {
  static constexpr unsigned lanes = wide_lanes;
  using Value = Eight;
  using Constant = Limbs;

  PM_WIDE_FUNCTION static Value load(const U256* const* from) {
    return Eight::unpack(wide::Words<U256>::load(from).word);
  }

  PM_WIDE_FUNCTION static void store(const Value& value, U256* const* to) {
    wide::Words<U256> words;
    value.pack(words.word);
    words.store(to);
  }

  PM_WIDE_FUNCTION static Value value_of(const Constant& constant) {
    Value value;
    PM_UNROLL
    for (std::size_t i = 0; i < Eight::limbs; ++i) value.limb[i] = wide::broadcast(constant[i]);
    return value;
  }

  PM_WIDE_FUNCTION static Value to_montgomery(const Value& x) {
    static constexpr Limbs q_squared = limbs_of(Eight::Mod::power_of_two(2 * wide::limb_bits * Eight::limbs));
    return multiply(x, value_of(q_squared));
  }

  PM_WIDE_FUNCTION static Value multiply(const Value& x, const Value& y) { return (x * y).reduced<2>(); }

  PM_WIDE_FUNCTION static Value multiply_add(const Value& x, const Value& y, const Value& z) {
    return (x * y + z).reduced<4>();
  }

  PM_WIDE_FUNCTION static Value add(const Value& x, const Value& y) { return (x + y).reduced<2>(); }

  PM_WIDE_FUNCTION static Value dot(const Value* values, const Constant* factors, unsigned count) {
    Eight::Columns columns;
    for (unsigned i = 0; i < count; ++i) columns.add(values[i], value_of(factors[i]));
    return columns.reduce().reduced<2>();
  }
};

const std::vector<Limbs>& wide_constants() {
  static const std::vector<Limbs> table = [] {
    const Bls12Fr q_over_r = Bls12Fr::from_u64(1U << Eight::spare_bits);
    std::vector<Limbs> limbs;
    for (const Constant& constant : derived_constants())
      limbs.push_back(limbs_of((constant.multiplies ? constant.value * q_over_r : constant.value).raw));
    return limbs;
  }();
  return table;
}

/// `flatten` brings the shared templates into a function that may use AVX-512.
PM_WIDE_FUNCTION __attribute__((flatten)) unsigned compute(const Path* const* paths, const U256* inputs,
                                                           const Limbs* constants, U256* values) {
  return compute_paths<WideMath>(paths, inputs, constants, values);
}

}  // namespace

unsigned compute_wide_paths(const Path* const* paths, const U256* inputs, U256* values) {
  return compute(paths, inputs, wide_constants().data(), values);
}

}  // namespace proofmill::poseidon

#else

#include <cstdlib>

unsigned proofmill::poseidon::compute_wide_paths(const Path* const*, const U256*, U256*) { std::abort(); }

#endif
