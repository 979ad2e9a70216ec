#pragma once

// Many equations checked as one. A claim's *error* is its left side over its right side, an element of a
// group of prime order r. Each claim gets a secret weight w out of 2^128, and a set's error is the product of
// its claims' errors to their weights. If a claim is false, at most one of its weights makes that product
// one.

#include <cstddef>
#include <span>
#include <vector>

#include "proofs/groth16/equation.hpp"

namespace proofmill::groth16 {

/// The places of the claims for which the equation does not hold, in order.
template <class Curve>
[[nodiscard]] std::vector<std::size_t> find_false_claims(const Equation<Curve>& equation,
                                                         std::span<const PreparedClaim<Curve>> claims);

}  // namespace proofmill::groth16
