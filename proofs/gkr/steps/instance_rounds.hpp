#pragma once

// A sumcheck over the instances, of the sum over n of eq(t, n) · (L(n) + Σ w·V(x, n)·V(y, n) + Σ w·V(x, n)⁵).
// The inner sums are over a layer's products and its x⁵ gates, each with its weight w. L is the weighted sum
// of the layer's linear gates. So a round works only on the wires that nonlinear gates read.
//
// A round leaves its own bit's factor of eq out of its polynomial, whose degree is then 2, or 5 with x⁵
// gates.

#include "proofs/gkr/steps/eq.hpp"
#include "proofs/gkr/steps/round_sums.hpp"

namespace proofmill::gkr {

/// The values of each slot of NonlinearGates: in the level itself, or in a table of folded ones.
template <class Value>
struct SlotValues {
  Level<Value> values;
  const std::uint32_t* wires;  ///< Null if the table's rows are the slots.
  std::uint32_t log_stride;

  [[nodiscard]] PM_INLINE Level<Value> at(std::uint32_t slot, std::uint32_t instance) const {
    return values + (((wires == nullptr ? slot : wires[slot]) << log_stride) + instance);
  }
};

/// Each nonlinear gate's coefficient times its output's weight.
template <class F>
struct GateWeights {
  NonlinearGates gates;
  const F* coefficients;
  Weights<F> output_weights;
  F* weights;

  [[nodiscard]] PM_INLINE std::uint32_t size() const { return gates.count; }

  template <class Platform>
  PM_INLINE void run(std::uint32_t i) const {
    weights[i] = times(output_weights[gates.outputs[i]], coefficients[gates.coefficients[i]]);
  }
};

/// An item is one pair of instances and a chunk of the gates. Neighbouring items take up to 32 neighbouring
/// pairs, and then the next chunk, so gates that share a wire find it in the cache.
template <class Value, class F, unsigned Degree>
struct InstanceRound {
  using Field = F;
  template <class Lanes = OneLane>
  using Sums = RoundSums<Pack<Lanes, F>, Degree>;

  SlotValues<Value> source;
  NonlinearGates gates;
  const F* gate_weights;
  const F* linear;
  const F* instance_weights;
  std::uint32_t log_half;
  RoundEnd<F> end;
  std::uint32_t chunk_gates = choose_chunk_gates();
  std::uint32_t chunks = (gates.count + chunk_gates - 1) / chunk_gates;

  [[nodiscard]] PM_INLINE std::uint32_t items() const { return chunks << log_half; }
  [[nodiscard]] PM_INLINE std::uint32_t run_length() const { return 1U << log_run(); }
  [[nodiscard]] PM_INLINE std::uint32_t gates_in_item() const { return chunk_gates; }
  [[nodiscard]] static PM_INLINE F last_challenge() { return {}; }

  template <class Lanes>
  [[nodiscard]] PM_INLINE Sums<Lanes> item(std::uint32_t i, const Pack<Lanes, F>& /*last_challenge*/) const {
    const std::uint32_t run = i >> log_run();
    const std::uint32_t instance = (run / chunks << log_run()) + (i & (run_length() - 1));
    const std::uint32_t first = run % chunks * chunk_gates;
    const std::uint32_t last = first + chunk_gates < gates.count ? first + chunk_gates : gates.count;
    Sums<Lanes> sums{};
    if constexpr (Degree == 5)
      sums = sum_powers<Lanes>(instance, first > gates.products ? first : gates.products, last);
    PM_NO_UNROLL
    for (std::uint32_t gate = first; gate < last && gate < gates.products; ++gate) {
      const auto x = line<Lanes>(gates.first_slots[gate], instance);
      const auto y = line<Lanes>(gates.second_slots[gate], instance);
      const auto weight = Lanes::splat(gate_weights[gate]);
      sums.at[0] = sums.at[0] + times(times(x.start, y.start), weight);
      sums.at[1] = sums.at[1] + times(times(x.step, y.step), weight);
    }
    if (first == 0) sums.at[0] = sums.at[0] + Lanes::load(linear + instance);
    return sums * Lanes::load(instance_weights + instance);
  }

 private:
  template <class T>
  struct Line {
    T start;
    T step;
  };

  [[nodiscard]] PM_INLINE std::uint32_t log_run() const { return log_half < 5 ? log_half : 5; }

  /// An item's own cost is that of one gate, so chunks have up to eight once the items fill a card. They have
  /// more only to keep the count of items within 31 bits.
  [[nodiscard]] PM_INLINE std::uint32_t choose_chunk_gates() const {
    const std::uint64_t work = std::uint64_t{gates.count} << log_half;
    const std::uint64_t to_fill_card = (work >> 17) < 8 ? (work >> 17) : 7;
    return static_cast<std::uint32_t>(1 + to_fill_card + (work >> 30));
  }

  template <class Lanes>
  [[nodiscard]] PM_INLINE Line<Pack<Lanes, Value>> line(std::uint32_t slot, std::uint32_t instance) const {
    const Level<Value> low = source.at(slot, instance);
    const auto start = Lanes::load(low);
    return {start, Lanes::load(low + (1U << log_half)) - start};
  }

  template <class Lanes>
  [[nodiscard]] PM_INLINE Sums<Lanes> sum_powers(std::uint32_t instance, std::uint32_t first,
                                                 std::uint32_t last) const {
    RoundSums<Pack<Lanes, F>, 6> terms{};
    PM_NO_UNROLL
    for (std::uint32_t gate = first; gate < last; ++gate) {
      const auto x = line<Lanes>(gates.first_slots[gate], instance);
      const auto weight = Lanes::splat(gate_weights[gate]);
      terms = terms + fifth_power_terms(x.start, x.step, times(x.start, weight), times(x.step, weight));
    }
    terms = with_binomials(terms);
    return {{terms.at[0], terms.at[2], terms.at[3], terms.at[4], terms.at[5]}};
  }
};

/// Binds the slots' values and L to a round's challenge.
template <class Value, class F>
struct InstanceFold {
  using Field = F;

  SlotValues<Value> source;
  SlotValues<F> target;
  std::uint32_t slots;
  F* linear;
  std::uint32_t log_half;
  const F* challenge;

  [[nodiscard]] PM_INLINE std::uint32_t size() const { return (slots + 1) << log_half; }
  [[nodiscard]] PM_INLINE std::uint32_t run_length() const { return 1U << log_half; }

  template <class Lanes>
  PM_INLINE void run(std::uint32_t i) const {
    const std::uint32_t slot = i >> log_half;
    const std::uint32_t instance = i & (run_length() - 1);
    if (slot == slots) {
      fold<Lanes>(linear + instance, linear + instance);
    } else {
      fold<Lanes>(source.at(slot, instance), target.at(slot, instance));
    }
  }

 private:
  template <class Lanes, class Pointer>
  PM_INLINE void fold(Pointer from, F* to) const {
    const auto low = Lanes::load(from);
    Lanes::store(to, times(Lanes::load(from + run_length()) - low, Lanes::splat(*challenge)) + low);
  }
};

}  // namespace proofmill::gkr
