#pragma once

// What the rounds over the wires and over the instances share.
//
// A round binds the top bit of the index, so the two entries of a pair lie half a table apart and can be
// folded in place. Its polynomial q is sent as its coefficients, from the lowest and without that of X. The
// verifier derives that one from its running claim, so the prover never needs the claim.

#include "proofs/gkr/steps/views.hpp"
#include "proofs/gkr/transcript.hpp"

namespace proofmill::gkr {

/// A round's message, or one thread's partial sum of it.
template <class T, unsigned Count>
struct RoundSums {
  T at[Count];

  PM_INLINE friend RoundSums operator+(RoundSums a, const RoundSums& b) {
    PM_UNROLL
    for (unsigned k = 0; k < Count; ++k) a.at[k] = a.at[k] + b.at[k];
    return a;
  }

  PM_INLINE friend RoundSums operator*(RoundSums a, const T& weight) {
    PM_UNROLL
    for (unsigned k = 0; k < Count; ++k) a.at[k] = times(a.at[k], weight);
    return a;
  }
};

/// The coefficients of (v + d·X)⁴ · (x + y·X), where x and y are one multiple of v and of d, each still
/// without its binomial factor. It takes eleven multiplications.
template <class V, class T>
PM_INLINE RoundSums<T, 6> fifth_power_terms(const V& v, const V& d, const T& x, const T& y) {
  const V v2 = times(v, v);
  const V d2 = times(d, d);
  const V v4 = times(v2, v2);
  const V v2_d2 = times(v2, d2);
  const V d4 = times(d2, d2);
  return {{times(x, v4), times(y, v4), times(x, v2_d2), times(y, v2_d2), times(x, d4), times(y, d4)}};
}

/// Multiplies those terms by 1, 5, 10, 10, 5 and 1.
template <class T>
PM_INLINE RoundSums<T, 6> with_binomials(RoundSums<T, 6> terms) {
  PM_UNROLL
  for (unsigned k = 1; k < 5; ++k) {
    const T twice = terms.at[k] + terms.at[k];
    const T five_times = twice + twice + terms.at[k];
    terms.at[k] = k == 2 || k == 3 ? five_times + five_times : five_times;
  }
  return terms;
}

/// Where a round's results go.
template <class F>
struct RoundEnd {
  F* message;
  F* challenge;
  ProofState* control;

  /// Writes the message, absorbs it into the transcript, and draws the challenge.
  template <class Platform, unsigned Count>
  PM_INLINE void finish(const RoundSums<F, Count>& sums) const {
    PM_UNROLL
    for (unsigned k = 0; k < Count; ++k) message[k] = sums.at[k];
    const Hash state = absorbed<Platform>(control->transcript, sums);
    control->transcript = state;
    *challenge = challenge_of<F>(state);
  }
};

}  // namespace proofmill::gkr
