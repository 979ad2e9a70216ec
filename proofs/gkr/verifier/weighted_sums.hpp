#pragma once

// The verifier's sums under eq weights: over a layer's gates, and over the values in a witness or a proof.

#include <algorithm>
#include <array>
#include <cstring>

#include "proofs/gkr/cpu/vectors.hpp"

namespace proofmill::gkr {

/// How many elements are processed together. A batch fits the L1 cache.
inline constexpr std::size_t batch_size = 256;

/// Owns a table of the weights eq(point, ·) + mix · eq(other, ·).
template <class F>
class EqTable {
 public:
  void fill(const cpu::Vectors& vectors, std::span<const F> point, std::span<const F> other = {},
            const F& mix = {}) {
    WireEq<F> eq{point.data(),
                 nullptr,
                 other.empty() ? nullptr : other.data(),
                 &mix,
                 static_cast<std::uint32_t>(point.size()),
                 Tuning{}.log_whole_eq,
                 nullptr};
    if (tables_.size() < 2 * eq.term_size()) tables_ = Buffer<F>(2 * eq.term_size());
    eq.tables = tables_.data();
    vectors.fill(eq);
    weights_ = eq.weights();
  }

  [[nodiscard]] const Weights<F>& weights() const { return weights_; }

 private:
  Buffer<F> tables_;
  Weights<F> weights_;
};

/// eq(point, ·) for each of `count` instances. The padding consists of copies of the last instance, so their
/// weights are added to the last one's.
template <class F>
[[nodiscard]] std::vector<F> instance_weights(const cpu::Vectors& vectors, std::span<const F> point,
                                              std::size_t count) {
  std::vector<F> weights(std::size_t{1} << point.size());
  vectors.fill_table(point.data(), static_cast<std::uint32_t>(point.size()), F::one(), weights.data());
  for (std::size_t i = count; i < weights.size(); ++i) weights[count - 1] = weights[count - 1] + weights[i];
  weights.resize(count);
  return weights;
}

/// `count` values for each instance, encoded as in a file, at any alignment.
struct StoredValues {
  const std::byte* bytes;
  std::size_t instance_bytes;
  std::uint32_t count;
  std::uint32_t first_wire = 0;
  const std::uint32_t* places = nullptr;  ///< If it is set, value i is the instance's value number places[i].

  /// Copies `length` values of one instance.
  template <class Value>
  void copy(std::size_t instance, std::size_t first, std::size_t length, Value* to) const {
    const std::byte* const own = bytes + instance * instance_bytes;
    if (places == nullptr) {
      std::memcpy(static_cast<void*>(to), own + first * sizeof(Value), length * sizeof(Value));
      return;
    }
    for (std::size_t i = 0; i < length; ++i)
      std::memcpy(static_cast<void*>(to + i), own + places[first + i] * sizeof(Value), sizeof(Value));
  }
};

/// The sum of the values, each times its wire's weight and its instance's.
template <class Value, class F>
[[nodiscard]] F weighted_value_sum(const cpu::Vectors& vectors, const StoredValues& values,
                                   const Weights<F>& wires, std::span<const F> instances) {
  constexpr std::size_t group = 256;
  const std::size_t batches = (values.count + batch_size - 1) / batch_size;
  const std::size_t groups = (instances.size() + group - 1) / group;
  const auto weighted_sum = [&](std::size_t begin, std::size_t end) {
    std::array<F, batch_size> weights;
    std::array<Value, batch_size> copies;
    F sum{};
    for (std::size_t task = begin; task < end; ++task) {
      const std::size_t first = task % batches * batch_size;
      const std::size_t length = std::min(batch_size, values.count - first);
      for (std::size_t i = 0; i < length; ++i) {
        weights[i] = wires[static_cast<std::uint32_t>(values.first_wire + first + i)];
      }
      const std::size_t first_instance = task / batches * group;
      for (std::size_t n = first_instance; n < std::min(first_instance + group, instances.size()); ++n) {
        values.copy(n, first, length, copies.data());
        sum = sum + vectors.dot(weights.data(), copies.data(), length) * instances[n];
      }
    }
    return sum;
  };
  // The sum is linear in the values, so converting it from the file's encoding once equals converting every
  // value.
  return from_stored(
      cpu::parallel_sum<F>(batches * groups, 4 * group / std::min(group, instances.size()), weighted_sum));
}

/// The sum, over the gates, of each one's coefficient times the weights of its wires.
template <class F>
struct GateSums {
  const cpu::Vectors* vectors;
  const F* coefficients;
  Weights<F> outputs;
  Weights<F> firsts;
  Weights<F> seconds;

  [[nodiscard]] F weighted_sum(const GateList& gates) const {
    return cpu::parallel_sum<F>(gates.size(), 64 * batch_size, [&](std::size_t begin, std::size_t end) {
      auto row = static_cast<std::uint32_t>(std::ranges::upper_bound(gates.starts, begin) -
                                            gates.starts.begin() - 1);
      F sum{};
      for (std::size_t first = begin; first < end; first += batch_size) {
        sum = sum + batch_sum(gates, first, std::min(batch_size, end - first), row);
      }
      return sum;
    });
  }

 private:
  [[nodiscard]] F batch_sum(const GateList& gates, std::size_t first, std::size_t length,
                            std::uint32_t& row) const {
    std::array<F, batch_size> products;
    std::array<F, batch_size> factors;
    for (std::size_t i = 0; i < length; ++i) {
      while (gates.starts[row + 1] <= first + i) ++row;
      products[i] = outputs[row];
    }
    bool has_factors = false;
    const auto take = [&](const Buffer<std::uint32_t>& column, const Weights<F>& weights) {
      if (column.empty()) return;
      if (std::exchange(has_factors, true)) vectors->multiply(products.data(), factors.data(), length);
      for (std::size_t i = 0; i < length; ++i) factors[i] = weights[column[first + i]];
    };
    take(gates.first, firsts);
    take(gates.second, seconds);
    take(gates.coefficients, {coefficients});
    if (!has_factors) std::fill_n(factors.begin(), length, F::one());
    return vectors->dot(products.data(), factors.data(), length);
  }
};

}  // namespace proofmill::gkr
