#pragma once

// A sumcheck over the wires, of the sum over i of V(i)·H(i) + V(i)⁵·P(i). V is `values`, H is `table`, and P
// is `powers`.

#include "proofs/gkr/steps/round_sums.hpp"

namespace proofmill::gkr {

/// One round over `half` pairs. If `Folds` is set, it first halves the tables by binding them to the previous
/// round's challenge.
///
/// Like InstanceRound, it has `items()` items. An executor adds up `item` over them, in packs that lie within
/// runs of `run_length()`, and passes the sum to `end`.
template <class F, unsigned Degree, bool Folds>
struct Round {
  using Field = F;
  template <class Lanes = OneLane>
  using Sums = RoundSums<Pack<Lanes, F>, Degree>;

  const F* values;
  F* folded;
  F* table;
  F* powers;
  std::uint32_t half;
  RoundEnd<F> end;  ///< The previous round's challenge is end.challenge[1].

  [[nodiscard]] PM_INLINE std::uint32_t items() const { return half; }
  [[nodiscard]] PM_INLINE std::uint32_t run_length() const { return half; }
  [[nodiscard]] static PM_INLINE std::uint32_t gates_in_item() { return 1; }
  [[nodiscard]] PM_INLINE F last_challenge() const { return Folds ? end.challenge[1] : F{}; }

  /// `r` is the previous challenge.
  template <class Lanes>
  [[nodiscard]] PM_INLINE Sums<Lanes> item(std::uint32_t i, const Pack<Lanes, F>& r) const {
    const auto v = fetch<Lanes>(values + i, r);
    const auto h = fetch<Lanes>(table + i, r);
    keep<Lanes>(folded + i, v);
    keep<Lanes>(table + i, h);
    if constexpr (Degree == 2) {
      return {{h.low * v.low, (h.high - h.low) * (v.high - v.low)}};
    } else {
      const auto p = fetch<Lanes>(powers + i, r);
      keep<Lanes>(powers + i, p);
      const auto step = v.high - v.low;
      const auto fifth = with_binomials(fifth_power_terms(v.low, step, v.low, step));
      const auto p_step = p.high - p.low;
      Sums<Lanes> sums{{times(p.low, fifth.at[0]) + times(h.low, v.low), times(h.high - h.low, step)}};
      PM_UNROLL
      for (unsigned k = 1; k < 5; ++k)
        sums.at[k] = sums.at[k] + times(fifth.at[k + 1], p.low) + times(fifth.at[k], p_step);
      sums.at[5] = times(fifth.at[5], p_step);
      return sums;
    }
  }

 private:
  template <class T>
  struct Pair {
    T low;
    T high;
  };

  template <class T>
  static PM_INLINE T fold(const T& low, const T& high, const T& r) {
    return (Degree == 2 ? (high - low) * r : times(high - low, r)) + low;
  }

  template <class Lanes>
  PM_INLINE Pair<Pack<Lanes, F>> fetch(const F* from, const Pack<Lanes, F>& r) const {
    const auto low = Lanes::load(from);
    const auto high = Lanes::load(from + half);
    if constexpr (Folds) {
      return {fold(low, Lanes::load(from + 2 * half), r), fold(high, Lanes::load(from + 3 * half), r)};
    } else {
      return {low, high};
    }
  }

  template <class Lanes, class T>
  PM_INLINE void keep([[maybe_unused]] F* to, [[maybe_unused]] const Pair<T>& pair) const {
    if constexpr (Folds) {
      Lanes::store(to, pair.low);
      Lanes::store(to + half, pair.high);
    }
  }
};

template <class F>
struct Sumcheck {
  const F* values;  ///< Never overwritten: the folded values go to `folded`.
  F* folded;
  F* table;
  F* powers;  ///< Null if the degree is 2.
  std::uint32_t log_size;
  F* point;
  F* mix;
  F* messages;
  ProofState* control;

  /// The last message: V at the point.
  [[nodiscard]] PM_INLINE F* final_value() const { return messages + log_size * (powers == nullptr ? 2 : 6); }

  /// Passes round number `index` to `runner.round`.
  PM_EITHER_SIDE
  template <class Runner>
  PM_INLINE void run_round(Runner& runner, std::uint32_t index) const {
    if constexpr (ChallengeTraits<F>::has_powers) {
      if (powers != nullptr) return run_round_of<6>(runner, index);
    }
    run_round_of<2>(runner, index);
  }

  /// After the last round: writes V's value at the final point, absorbs it, and draws `mix`.
  template <class Platform>
  PM_INLINE void finish() const {
    const RoundSums<F, 1> value{{times(folded[1] - folded[0], point[0]) + folded[0]}};
    RoundEnd<F>{final_value(), mix, control}.template finish<Platform>(value);
  }

 private:
  PM_EITHER_SIDE
  template <unsigned Degree, class Runner>
  PM_INLINE void run_round_of(Runner& runner, std::uint32_t index) const {
    const std::uint32_t bit = log_size - 1 - index;
    const RoundEnd<F> end{messages + index * Degree, point + bit, control};
    if (index == 0) {
      runner.round(Round<F, Degree, false>{values, folded, table, powers, 1U << bit, end});
    } else {
      runner.round(
          Round<F, Degree, true>{index == 1 ? values : folded, folded, table, powers, 1U << bit, end});
    }
  }
};

}  // namespace proofmill::gkr
