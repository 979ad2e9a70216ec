#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "proofs/groth16/circuit.hpp"
#include "proofs/share.hpp"
#include "proofs/wire_set.hpp"

namespace proofmill::groth16 {

template <class Curve>
struct VerifyingKey {
  Affine<typename Curve::G1> alpha;
  Affine<typename Curve::G2> beta, gamma, delta;
  std::vector<Affine<typename Curve::G1>> inputs;  ///< IC: one for wire 0 and one for each public signal.
};

/// The points that the prover adds to the witness's sums.
template <class Curve>
struct BlindingKey {
  Affine<typename Curve::G1> alpha, beta_g1, delta_g1;
  Affine<typename Curve::G2> beta_g2, delta_g2;
};

/// The points of one MSM. A test key holds their discrete logarithms instead, which take a third of the
/// space. The engine that loads it multiplies the generator by them.
template <class Group>
struct Query {
  Buffer<Affine<Group>> points;
  Buffer<U256> logarithms;

  [[nodiscard]] std::size_t size() const { return points.size() + logarithms.size(); }
};

template <class Curve>
struct ProvingKey {
  Circuit circuit;
  VerifyingKey<Curve> verifying;
  Affine<typename Curve::G1> beta_g1, delta_g1;

  /// The wires that `a`, both `b`s and `l` cover.
  WireSet a_wires, b_wires, l_wires;
  Query<typename Curve::G1> a, b_g1, l;
  Query<typename Curve::G2> b_g2;

  /// Shape::h_size() points. In snarkjs's form they are in bit-reversed order, and in bellman's the last is
  /// infinity.
  Query<typename Curve::G1> h;

  /// Set in a shard's key, which holds only the points of its share. Its prover returns a partial sum instead
  /// of a proof.
  std::optional<Share> share;

  /// The place of `h`'s first point in the whole key's H query.
  [[nodiscard]] std::size_t first_row() const {
    return share.value_or(Share{}).rows(circuit.shape.h_size()).first;
  }

  [[nodiscard]] BlindingKey<Curve> blinding() const {
    return {verifying.alpha, beta_g1, delta_g1, verifying.beta, verifying.delta};
  }
};

/// A proving key on either curve.
struct AnyKey {
  std::variant<ProvingKey<Bn254>, ProvingKey<Bls12>> key;

  [[nodiscard]] const Shape& shape() const {
    return std::visit([](const auto& typed) -> const Shape& { return typed.circuit.shape; }, key);
  }
};

using AnyVerifyingKey = std::variant<VerifyingKey<Bn254>, VerifyingKey<Bls12>>;

[[nodiscard]] inline AnyVerifyingKey verifying_key(const AnyKey& any) {
  return std::visit([](const auto& key) { return AnyVerifyingKey(key.verifying); }, any.key);
}

}  // namespace proofmill::groth16
