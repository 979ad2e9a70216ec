#pragma once

#include <cstring>
#include <optional>
#include <span>

#include "proofs/groth16/key.hpp"

namespace proofmill::groth16 {

template <class Curve>
struct Proof {
  Affine<typename Curve::G1> a;
  Affine<typename Curve::G2> b;
  Affine<typename Curve::G1> c;

  /// The form in which a proof passes between actors: the coordinates in order, in Montgomery form.
  [[nodiscard]] Bytes encode() const {
    const auto bytes = std::as_bytes(std::span(this, 1));
    return {bytes.begin(), bytes.end()};
  }

  /// Nothing if the length is wrong. The points are not checked.
  static std::optional<Proof> decode(std::span<const std::byte> bytes) {
    if (bytes.size() != sizeof(Proof)) return std::nullopt;
    Proof proof{};
    std::memcpy(&proof, bytes.data(), sizeof proof);
    return proof;
  }
};

/// The results of the five MSMs. They are not blinded, and so are as secret as the witness.
template <class Curve>
struct Sums {
  Xyzz<typename Curve::G1> a, b_g1, l, h;
  Xyzz<typename Curve::G2> b_g2;
};

/// Makes the proof, with blinding factors from the system's secure generator.
template <class Curve>
Proof<Curve> blind(const BlindingKey<Curve>& key, Sums<Curve> sums);

}  // namespace proofmill::groth16
