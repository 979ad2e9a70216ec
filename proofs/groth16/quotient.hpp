#pragma once

// From the matrix products a, b and c to the scalars of the H query, in six transforms, on any device.
//
// Write a′ for a's polynomial on the odd 2n-th roots. snarkjs's scalars are a′·b′ − c′. bellman's are the
// coefficients of h = (a·b − c)/(xⁿ − 1). Its own prover takes a seventh transform to move c to a coset too,
// but modulo xⁿ + 1 the divisor is −2, so h = (c − (a·b mod xⁿ + 1))/2, and c's coefficients serve as they
// are.
//
// The vectors hold plain integers. So a product of two carries a factor 1/R, each inverse transform carries
// n, and the last step's two constants remove them all.

#include <vector>

#include "math/ntt/roots.hpp"
#include "proofs/groth16/circuit.hpp"

namespace proofmill::groth16 {

/// How many vectors of the domain's size the steps need. In bellman's form c waits until b is done with.
[[nodiscard]] constexpr std::size_t quotient_vectors(Form form) { return form == Form::snarkjs ? 3 : 2; }

/// Leaves the scalars in the first of `vectors`. `Device` has
///   fill(v, matrix)                         v = that matrix times the witness
///   forward(v, coset), inverse(v, coset)    as in Ntt
///   multiply(out, x, y)                     out = x·y, element by element
///   combine(x, j, y, k)                     x = j·x + k·y, for constants j and k
template <class Fr, class Device, class Vector>
void compute_quotient(const Shape& shape, const Device& device, const std::vector<Vector>& vectors) {
  const Vector a = vectors[0];
  const Vector b = vectors[1];
  const Vector c = vectors.back();
  const auto move_to_odd_roots = [&](Vector values) {
    device.inverse(values, Coset::roots);
    device.forward(values, Coset::odd_roots);
  };
  const Fr r{Fr::Mod::r_squared};
  const Fr per_n = Fr::from_u64(shape.domain()).inverse();

  device.fill(a, MatrixId::a);
  device.fill(b, MatrixId::b);
  if (shape.form == Form::snarkjs) device.multiply(c, a, b);
  move_to_odd_roots(a);
  move_to_odd_roots(b);
  device.multiply(a, a, b);
  if (shape.form == Form::snarkjs) {
    move_to_odd_roots(c);
    device.combine(a, r * per_n * per_n, c, -(r * per_n));
  } else {
    device.inverse(a, Coset::odd_roots);
    device.fill(c, MatrixId::c);
    device.inverse(c, Coset::roots);
    const Fr per_2n = per_n * Fr::from_u64(2).inverse();
    device.combine(a, -(r * per_2n * per_n * per_n), c, per_2n);
  }
}

}  // namespace proofmill::groth16
