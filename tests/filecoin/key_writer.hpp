#pragma once

// bellman's .params and .vk for a key of our own setup, which makes a PoRep's many times sooner than
// bellperson's.

#include "base/output_file.hpp"
#include "proofs/groth16/bellman/points.hpp"
#include "proofs/groth16/query_points.hpp"

namespace proofmill::test {

class BellmanKeyWriter {
 public:
  /// Writes `stem`.vk and `stem`.params.
  static void write(const groth16::AnyKey& any, const std::string& stem) {
    const auto& key = std::get<groth16::ProvingKey<Bls12>>(any.key);
    BellmanKeyWriter vk(stem + ".vk", key);
    vk.out_.commit();
    BellmanKeyWriter params(stem + ".params", key);
    for (const auto* query : {&key.h, &key.l, &key.a, &key.b_g1})
      params.list(groth16::QueryPoints(*query).get());
    params.list(groth16::QueryPoints(key.b_g2).get());
    params.out_.commit();
  }

 private:
  BellmanKeyWriter(const std::string& path, const groth16::ProvingKey<Bls12>& key) : out_(path) {
    point(key.verifying.alpha);
    point(key.beta_g1);
    point(key.verifying.beta);
    point(key.verifying.gamma);
    point(key.delta_g1);
    point(key.verifying.delta);
    list(std::span(key.verifying.inputs));
  }

  template <class Group>
  void point(const Affine<Group>& point) {
    std::array<std::byte, bellman::point_bytes<Group>> bytes{};
    bellman::encode_point(point, bytes.data());
    out_.write(bytes);
  }

  /// bellman leaves out the points at infinity.
  template <class Group>
  void list(std::span<const Affine<Group>> points) {
    Bytes bytes(points.size_bytes());
    std::uint32_t count = 0;
    for (const Affine<Group>& each : points) {
      if (!each.is_infinity()) bellman::encode_point(each, &bytes[count++ * bellman::point_bytes<Group>]);
    }
    const std::uint32_t big_endian = __builtin_bswap32(count);
    out_.write(std::as_bytes(std::span(&big_endian, 1)));
    out_.write(std::span(bytes).first(count * bellman::point_bytes<Group>));
  }

  OutputFile out_;
};

}  // namespace proofmill::test
