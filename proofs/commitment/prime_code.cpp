#include "proofs/commitment/prime_code.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "proofs/commitment/domain.hpp"
#include "proofs/commitment/extension.hpp"

namespace proofmill::commitment {
namespace {

/// A block of this size goes through all its remaining layers in one core's cache.
constexpr std::size_t cached_block_bytes = std::size_t{256} << 10;
constexpr std::size_t butterflies_in_task = std::size_t{1} << 13;

template <class F>
using Twiddle = typename Domain<F>::Twiddle;

template <class F>
const std::array<Twiddle<F>, 28>& generators() {
  static const auto table = [] {
    std::array<Twiddle<F>, 28> made{};
    for (unsigned bit = 0; bit < made.size(); ++bit) made[bit] = Domain<F>::generator(bit);
    return made;
  }();
  return table;
}

/// Entry k is the domain's point 2k.
template <class F>
Buffer<Twiddle<F>> make_twiddles(const Level& level) {
  Buffer<Twiddle<F>> twiddles(level.leaves() / 2);
  twiddles[0] = Domain<F>::origin();
  for (unsigned bit = 1; bit < level.log_leaves(); ++bit) {
    const std::size_t filled = std::size_t{1} << (bit - 1);
    parallel_for(filled, butterflies_in_task,
                 [&](std::size_t k) { twiddles[filled + k] = twiddles[k] * generators<F>()[bit]; });
  }
  return twiddles;
}

/// Runs the layers of one block of positions, which is number `block` among those of its size.
template <class F>
void transform(std::span<F> symbols, std::size_t rows, std::size_t block, const Twiddle<F>* twiddles) {
  if (symbols.size() == rows) return;
  const std::size_t half = symbols.size() / 2;
  const auto butterflies = [&](std::size_t begin, std::size_t end) {
    const Twiddle<F> twiddle = twiddles[block];
    for (std::size_t i = begin; i < end; ++i) Domain<F>::butterfly(symbols[i], symbols[half + i], twiddle);
  };
  const auto transform_half = [&](std::size_t side) {
    transform(symbols.subspan(side * half, half), rows, 2 * block + side, twiddles);
  };
  if (symbols.size_bytes() > cached_block_bytes) {
    parallel_ranges(half, butterflies_in_task, butterflies);
    parallel_for(2, 1, transform_half);
  } else {
    butterflies(0, half);
    transform_half(0);
    transform_half(1);
  }
}

}  // namespace

template <class F>
F PrimeCode<F>::sample(const Digest& random) {
  return Extension<F>::from_random_bits(std::bit_cast<U256>(random));
}

template <class F>
void PrimeCode<F>::encode(const Level& level, std::span<F> leaves) {
  const auto twiddles = make_twiddles<F>(level);
  const std::size_t size = std::size_t{level.rows} << level.log_columns;
  parallel_for(leaves.size() - size, butterflies_in_task,
               [&](std::size_t i) { leaves[size + i] = leaves[i % size]; });
  parallel_for(leaves.size() / size, 1, [&](std::size_t coset) {
    transform(leaves.subspan(coset * size, size), level.rows, coset, twiddles.data());
  });
}

// It applies the transpose of the encoding to the factors.
template <class F>
void PrimeCode<F>::add_symbol_weights(const Level& level, std::span<F> weights,
                                      std::span<const std::uint32_t> positions, std::span<const F> factors) {
  const auto twiddles = make_twiddles<F>(level);
  Buffer<F> symbols(level.leaves());
  for (std::size_t k = 0; k < positions.size(); ++k) symbols[positions[k]] = factors[k];
  for (unsigned bit = 0; bit < level.log_columns; ++bit) {
    const std::size_t half = std::size_t{1} << bit;
    parallel_for(symbols.size() / 2, butterflies_in_task, [&](std::size_t i) {
      F& low = symbols[2 * i - (i & (half - 1))];
      F& high = (&low)[half];
      if (low.is_zero() && high.is_zero()) return;
      high = (std::exchange(low, low + high) - high) * twiddles[i >> bit];
    });
  }
  parallel_for(weights.size(), butterflies_in_task, [&](std::size_t i) {
    for (std::size_t j = i; j < symbols.size(); j += weights.size()) weights[i] = weights[i] + symbols[j];
  });
}

template <class F>
F PrimeCode<F>::symbol_weights_at(const Level& /*level*/, std::uint32_t position, std::span<const F> point) {
  Twiddle<F> x = Domain<F>::origin();
  for (unsigned bit = 0; position >> bit != 0; ++bit) {
    if ((position >> bit & 1) != 0) x = x * generators<F>().at(bit);
  }
  F product = F::one();
  for (const F& t : point) product = product * (F::one() - t + t * std::exchange(x, x * x));
  return product;
}

template <class F>
Quadratic<F> PrimeCode<F>::product_round(std::span<const F> values, std::span<const F> weights) {
  Quadratic<F> sums{};
  for (std::size_t j = 0; j < values.size(); j += 2) {
    sums.constant = sums.constant + values[j] * weights[j];
    sums.square = sums.square + (values[j + 1] - values[j]) * (weights[j + 1] - weights[j]);
  }
  return sums;
}

template <class F>
void PrimeCode<F>::bind(std::span<F> out, std::span<const F> in, const F& point) {
  for (std::size_t j = 0; j < out.size(); ++j) out[j] = in[2 * j] + (in[2 * j + 1] - in[2 * j]) * point;
}

template struct PrimeCode<M31Quartic>;
template struct PrimeCode<Bn254Fr>;

}  // namespace proofmill::commitment
