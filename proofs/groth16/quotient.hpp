#pragma once

// Computes the scalars of the H query from the matrix products a, b and c, on any device. The
// ordinary forms take six transforms, and the sparse form four.
//
// Write a′ for the values of a's polynomial at the odd powers of a 2n-th root of unity. snarkjs's scalars are
// a′·b′ − c′. bellman's are the coefficients of h = (a·b − c)/(xⁿ − 1). bellman itself uses a seventh
// transform to move c to a coset too. That is unnecessary: modulo xⁿ + 1 the divisor is −2, so h = (c − (a·b
// mod xⁿ + 1))/2, which needs only c's coefficients.
//
// A sparse key's matrices give u and v, the differences of a and b from its reference. Its scalars are
// (Du)·v + u·(Dv), where D is x·d/dx: an inverse transform, a product by the index, and a forward transform.
// If it was made from snarkjs's form, each of them is followed by the row's u·v.
//
// The vectors hold plain integers, not Montgomery forms. So each product of two vectors gains a factor 1/R,
// and each inverse transform gains a factor n. The constants of `combine` and `multiply_by_index` remove
// them.

#include <vector>

#include "math/ntt/roots.hpp"
#include "proofs/groth16/circuit.hpp"
#include "proofs/groth16/row_output.hpp"

namespace proofmill::groth16 {

/// How many vectors of the domain's size the steps need, beside the scalars' own. In bellman's form c reuses
/// b's vector.
[[nodiscard]] constexpr std::size_t quotient_scratch_vectors(Form form) {
  return form == Form::snarkjs || form == Form::sparse_snarkjs ? 2 : 1;
}

/// How many field elements the steps need in all.
[[nodiscard]] inline std::size_t quotient_elements(const Shape& shape) {
  return shape.h_size() + quotient_scratch_vectors(shape.form) * shape.domain();
}

[[nodiscard]] constexpr unsigned quotient_transforms(Form form) { return is_sparse(form) ? 4 : 6; }

/// `vectors` are the scalars' vector, of Shape::h_size() elements, and then the scratch vectors. `Device` has
///   multiply_matrix(matrix, use, x, y)      that matrix times the witness, into a RowOutput
///   forward(v, coset), inverse(v, coset)    as in Ntt
///   multiply(out, x, y)                     out = x·y, element by element
///   multiply_by_index(x, j)                 x[i] = x[i]·j·Fr{i}, where Fr{i} has i as its raw value
///   combine(x, j, y, k)                     x = j·x + k·y, for constants j and k
///   make_scalar_pairs(pairs, du, dv, r)     make_scalar_pair, for each row
template <class Fr, class Device>
void compute_quotient(const Shape& shape, const Device& device, const std::vector<Fr*>& vectors) {
  Fr* const a = vectors[0];
  Fr* const b = vectors[1];
  Fr* const c = vectors.back();
  const auto move_to_odd_roots = [&](Fr* values) {
    device.inverse(values, Coset::roots);
    device.forward(values, Coset::odd_roots);
  };
  const Fr r{Fr::Mod::r_squared};
  const Fr per_n = Fr::from_u64(shape.domain()).inverse();

  const auto differentiate = [&](Fr* values) {
    device.inverse(values, Coset::roots);
    device.multiply_by_index(values, r * r * per_n);
    device.forward(values, Coset::roots);
  };

  if (shape.form == Form::sparse_snarkjs) {
    device.multiply_matrix(MatrixId::a, RowUse::store_twice, b, a);
    device.multiply_matrix(MatrixId::b, RowUse::store_twice, c, a + 1);
    differentiate(b);
    differentiate(c);
    device.make_scalar_pairs(a, b, c, r);
    return;
  }
  if (shape.form == Form::sparse_bellman) {
    // B is the matrix that is used twice, since it is usually the smaller.
    device.multiply_matrix(MatrixId::b, RowUse::store, a, b);
    differentiate(a);
    device.multiply_matrix(MatrixId::a, RowUse::scale_and_store, a, b);
    differentiate(b);
    device.multiply_matrix(MatrixId::b, RowUse::add_product, a, b);
    return;
  }

  const auto fill = [&](Fr* values, MatrixId matrix) {
    device.multiply_matrix(matrix, RowUse::store, values, values);
  };
  fill(a, MatrixId::a);
  fill(b, MatrixId::b);
  if (shape.form == Form::snarkjs) device.multiply(c, a, b);
  move_to_odd_roots(a);
  move_to_odd_roots(b);
  device.multiply(a, a, b);
  if (shape.form == Form::snarkjs) {
    move_to_odd_roots(c);
    device.combine(a, r * per_n * per_n, c, -(r * per_n));
  } else {
    device.inverse(a, Coset::odd_roots);
    fill(c, MatrixId::c);
    device.inverse(c, Coset::roots);
    const Fr per_2n = per_n * Fr::from_u64(2).inverse();
    device.combine(a, -(r * per_2n * per_n * per_n), c, per_2n);
  }
}

}  // namespace proofmill::groth16
