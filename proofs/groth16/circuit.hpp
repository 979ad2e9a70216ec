#pragma once

#include <cstdint>

#include "proofs/curve_id.hpp"
#include "proofs/groth16/matrix.hpp"

namespace proofmill::groth16 {

/// The forms of a Groth16 key. Their proofs verify alike; they differ in how H is computed.
enum class Form : std::uint8_t {
  snarkjs,  ///< c is a·b, row by row, and the H query takes values on the odd roots.
  bellman,  ///< c comes from the C matrix, and the H query takes the quotient's coefficients.

  // The sparse forms (sparse/sparse_key.hpp) never leave a worker.
  sparse_bellman,
  sparse_snarkjs,  ///< Its H query has a second point for each row, which stands in for the C matrix.
};

[[nodiscard]] constexpr bool is_sparse(Form form) { return form >= Form::sparse_bellman; }

[[nodiscard]] constexpr Form sparse_form_of(Form form) {
  return form == Form::snarkjs ? Form::sparse_snarkjs : Form::sparse_bellman;
}

/// The non-residue from which the form derives its roots of unity.
[[nodiscard]] constexpr unsigned root_generator(Form form) {
  return form == Form::snarkjs || form == Form::sparse_snarkjs ? 5 : 7;
}

/// A circuit's sizes. Wire 0 is the constant one, and the public signals follow it.
struct Shape {
  CurveId curve;
  Form form;
  std::uint32_t wires;
  std::uint32_t public_signals;
  unsigned log_domain;

  [[nodiscard]] std::size_t domain() const { return std::size_t{1} << log_domain; }

  /// The length of a whole key's H query.
  [[nodiscard]] std::size_t h_size() const { return form == Form::sparse_snarkjs ? 2 * domain() : domain(); }
};

enum class MatrixId : std::uint8_t { a, b, c };

/// After the circuit's own constraints, A has one row for wire 0 and one for each public signal. Only a key
/// in bellman's form has C.
struct Circuit {
  Shape shape;
  Matrix a, b, c;

  [[nodiscard]] const Matrix& matrix(MatrixId id) const {
    if (id == MatrixId::a) return a;
    return id == MatrixId::b ? b : c;
  }
};

/// log₂ of the largest domain on a curve. Computing H needs a root of unity of twice the domain's size, and
/// wires are counted in 31 bits.
[[nodiscard]] unsigned max_log_domain(CurveId curve);

/// log₂ of the smallest domain that holds these constraints and the public signals' rows. Throws if it is too
/// large for the curve.
[[nodiscard]] unsigned log_domain_for(CurveId curve, std::uint64_t constraints, std::uint32_t public_signals);

/// The most wires that a circuit may have: an MSM keeps a point's place and a sign in 32 bits.
inline constexpr std::uint32_t max_wires = std::uint32_t{1} << 30;

/// Throws unless the witness has the circuit's number of wires.
void require_fit(const Shape& shape, std::uint32_t wires);

}  // namespace proofmill::groth16
